import { schemeObservable10 } from 'd3-scale-chromatic';
import { z } from 'zod';
import type { Vec3 } from '../../imaging/grid';
import type { Transform } from '../../imaging/space';
import type { VoxelSet } from '../../imaging/voxel-set';
import type { Warp } from '../../registration/warp';
import type { BloodRecording } from '../blood';
import type { Problem } from '../problem';
import type { ScanProtocol } from '../protocol';
import type { SignedReport } from '../reading';
import type { RegistrationRecord } from '../registration';
import type { Measure, Plan } from '../results';
import type { CurveTable, Patient, SeriesHeader } from '../scan';
import type { Stage } from '../stages';
import { storedRegistration } from '../stored/plan';
import { id, userText } from './call';

/** `dynamic` is the stored word for any PET scan that is analysed, a static one too. Anatomy is only shown beneath one. */
export type SeriesKind = 'dynamic' | 'anatomy';

export const THUMBNAIL_SIDE = 96;

/** The result that speaks for a scan: the signed one, or else the newest. */
export interface LeadingResult {
  number: number;
  title: string;
  protocol: Pick<ScanProtocol, 'methods' | 'pvc' | 'denoise'>;
  /** The first says so if it is out of date. */
  warnings: Problem[];
}

export interface Standing {
  /** The furthest that the scan has come. */
  stage: Stage;
  leadingResult: LeadingResult | null;
  accessionNumber: string;
  /** Otherwise the user has named the patient. */
  isNamedByFiles: boolean;
}

/** A row of the library. */
export interface SeriesSummary extends Standing {
  id: string;
  kind: SeriesKind;
  patientKey: string;
  patient: Patient;
  studyKey: string;
  /** `YYYYMMDD`, or empty. */
  studyDate: string;
  /** `hh:mm:ss`, perhaps with a fraction, where the files give it. */
  startTime: string | null;
  studyDescription: string;
  description: string;
  modality: string | null;
  /** As the user has corrected it. */
  tracer: string | null;
  size: Vec3;
  frameCount: number;
  importedAt: string;
  /** Grey levels, in rows from the top. */
  thumbnail: Uint8Array;
  resultCount: number;
  /** The report that stands, which is the latest. */
  signed: SignedReport | null;
  /** Names a stored file that is missing or of the wrong length. Other damage shows when the file is read. */
  damage: string | null;
}

export const regionSchema = z.strictObject({
  id,
  name: userText.min(1),
  label: z.number().nullable(),
  colour: z.string().regex(/^#[0-9a-f]{6}$/),
  hidden: z.boolean(),
  voxels: z.custom<VoxelSet>((value) => value instanceof Uint32Array && value.length % 2 === 0),
});
export type RegionRecord = z.infer<typeof regionSchema>;

/** The palette's last colour is a grey, which would be lost on the image. */
export const regionColour = (position: number) =>
  schemeObservable10[position % (schemeObservable10.length - 1)];

/** Regions that were brought to a scan together. */
export interface RegionBatch {
  source: 'atlas' | 'file' | 'scan';
  /** Of which some may have been deleted since. */
  regionIds: string[];
  registrations: RegistrationRecord[];
  /** Whether a fit must check that they lie on the head. */
  needsCheck: boolean;
  /** From the anatomy or the other scan that they came by way of, as it was registered then. */
  via?: Transform;
  /** The atlas's, from the template to where `via` starts, or else to the scan. */
  warp?: Warp;
  /** The one group that was taken from the atlas. */
  group?: string;
  /** The name, in the scan's folder, of labels that lie over the anatomy. They are read again through a new registration. */
  labelsCopy?: string;
  /** Of regions that were carried from another scan, those that the atlas had outlined there. */
  atlasIds?: string[];
  /** Set where that scan had no labels of the user's own beside them. */
  hadNoOwnLabels?: boolean;
  /** Digests of the atlas's regions as it laid them. A region that matches none has been edited. */
  laidDigests?: string[];
}

export interface RegionOrigins {
  batches: RegionBatch[];
}

/** The files beside the scan that a fit reads, as they were understood when they were added. */
export interface Attachments {
  blood: BloodRecording[];
  referenceTable: { name: string; table: CurveTable } | null;
  mask: { name: string; voxels: number[] } | null;
  origins?: RegionOrigins;
  /** One of the library's normal databases. */
  normals?: { id: string; name: string };
}

export const NO_ATTACHMENTS: Attachments = { blood: [], referenceTable: null, mask: null };

const triple = z.tuple([z.number(), z.number(), z.number()]);
const range = z.tuple([z.number(), z.number()]);

/** How a series was last looked at. */
export const viewSchema = z.object({
  cursor: triple.nullable().default(null),
  analysisId: id.nullable().default(null),
  anatomyId: id.nullable().default(null),
  /** By measure id. */
  scales: z.record(userText, z.object({ range, threshold: z.number().nullable() })).default({}),
  colourMap: userText.default('turbo'),
  opacity: z.number().min(0).max(1).default(0.8),
  smooth: z.boolean().default(true),
  refitOnChange: z.boolean().default(true),
});
export type SavedView = z.infer<typeof viewSchema>;

const space = z.strictObject({ kind: z.enum(['scan', 'anatomy', 'template']), id: userText });
const affineRow = z.tuple([z.number(), z.number(), z.number(), z.number()]);

export const transformSchema = z.strictObject({
  from: space,
  to: space,
  affine: z.tuple([affineRow, affineRow, affineRow]),
}) satisfies z.ZodType<Transform>;

/** A transform, with its verdict if a registration has judged it. One that was made by hand has none. */
export interface Alignment extends Transform {
  record?: RegistrationRecord;
}

export const alignmentSchema = transformSchema.extend({
  record: storedRegistration.optional(),
});

export interface MethodSummary {
  methodId: string;
  /** The first is the main measure. */
  measures: Measure[];
  /** How many voxels have each status code. */
  statusCounts: number[];
}

/** One occasion on which a result left the workstation. */
export interface Departure {
  leftAt: string;
  kind: 'maps' | 'report' | 'table' | 'picture' | 'dicom-folder' | 'archive';
  /** A file or folder, or an archive's name. */
  place: string;
  /** Of a DICOM series. */
  seriesNumber: number | null;
  description: string | null;
  /** False while it is being written, and for ever if Voxkin was killed then. */
  finished: boolean;
}

export const DEPARTURE_TITLES: Record<Departure['kind'], string> = {
  maps: 'Maps as NIfTI',
  report: 'Report',
  table: 'Table',
  picture: 'Picture',
  'dicom-folder': 'DICOM files',
  archive: 'DICOM to an archive',
};

export type RoleIds = Record<'reference' | 'highBinding', string[]>;

export interface AnalysisSummary {
  id: string;
  seriesId: string;
  /** Counts the series' results, for the user to tell them apart. */
  number: number;
  createdAt: string;
  /** A live result follows the settings: the next refit replaces it. */
  live: boolean;
  /** Differs from the series' once a region or an attachment has changed. */
  inputsDigest: string;
  /** As it was carried out: with the methods that gave a result, and their settings filled in. */
  protocol: ScanProtocol;
  /** As the user gave it. Null for a result of Voxkin 0.1. */
  requested: ScanProtocol | null;
  /** The reference and high-binding regions that it was fitted with. Their names may have changed since. */
  roleIds: RoleIds;
  methods: MethodSummary[];
  /** Those of its quality checks that may change what it means. */
  warnings: Problem[];
  /** The latest first. */
  departures: Departure[];
  /** As for a series. */
  damage: string | null;
}

/** A deleted series, or one deleted result of a series. */
export interface BinEntry {
  id: string;
  deletedAt: string;
  series: SeriesSummary;
  result: AnalysisSummary | null;
}

/** How many scans and results a start has found, or brought up to date, from their folders. */
export interface Recovered {
  scans: number;
  results: number;
  /** Names each one whose later changes were found, but could not be read. */
  damage: string[];
}

export interface AnalysisRecord extends AnalysisSummary {
  plan: Plan;
}

/** In place of a measure's id, for a method's status map. */
export const STATUS_MAP = 'status';
export const STATUS_MEASURE: Measure = { id: STATUS_MAP, title: 'Status of each voxel', unit: '' };

export const mapKeySchema = z.strictObject({ analysisId: id, methodId: userText, measureId: userText });
export type MapKey = z.infer<typeof mapKeySchema>;

/** A map's values at the voxels of its mask. */
export interface PackedMap {
  mask: VoxelSet;
  values: Float32Array;
}

export interface SeriesRecord extends SeriesSummary {
  header: SeriesHeader;
  protocol: ScanProtocol;
  view: SavedView;
  /** Between the scan's space and others, such as that of an MR image. */
  transforms: Alignment[];
  attachments: Attachments;
  /** Of the files that were imported. */
  checksums: { Name: string; SHA256: string }[];
}
