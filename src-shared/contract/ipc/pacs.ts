import { z } from 'zod';
import {
  descriptionSchema,
  displaySchema,
  EXPORT_FORMS,
  identitySchema,
  pseudonymSchema,
  uidSchema,
  type Identity,
} from '../dicom';
import {
  destinationSchema,
  receiverSchema,
  studyQuerySchema,
  type Destination,
  type Outcome,
  type ReceivedStudy,
  type Receiver,
  type RemoteSeries,
  type RemoteStudy,
} from '../pacs';
import type { Patient } from '../scan';
import { call, id, returns, userText, type Grant } from './call';
import { mapKeySchema } from './records';
import { filingCalls } from './reports';

const row = z.tuple([z.number(), z.number(), z.number(), z.number()]);

/** The grey image of the view: frames of the scan, or anatomy where the user has aligned it. */
const baseSchema = z.union([
  z.strictObject({ frameIndices: z.array(z.int().nonnegative()).min(1) }),
  z.strictObject({ anatomyId: id, voxelToRas: z.tuple([row, row, row]) }),
]);

const orderSchema = z.strictObject({
  seriesId: id,
  /** Null for a DICOM source, and for a de-identified export. */
  identity: identitySchema.nullable(),
  /** Set to de-identify the export. */
  pseudonym: pseudonymSchema.nullable().default(null),
  /** Empty for the measure, the method and the series number. */
  description: descriptionSchema.default(''),
  /** Null to export the series' regions. */
  map: z
    .strictObject({ key: mapKeySchema, form: z.enum(EXPORT_FORMS), display: displaySchema, base: baseSchema })
    .nullable(),
  /** Without a map: the result whose regions are exported, as it measured them, in place of the series'. */
  outlinesOf: id.optional(),
});
export type ExportOrder = z.infer<typeof orderSchema>;

export interface SavedDestination {
  id: string;
  destination: Destination;
  /** From the site's file: only its credentials can be changed. */
  preset: boolean;
  /** `session` where the system has no secret store, so that they last until Voxkin closes. */
  credentials: 'none' | 'stored' | 'session';
}

export interface InstanceStatus extends Omit<Outcome, 'state'> {
  sopInstanceUid: string;
  state: Outcome['state'] | 'waiting';
}

/** One exported series on its way to one archive. */
export interface Send {
  id: string;
  createdAt: string;
  patient: Patient;
  title: string;
  destinationId: string;
  destinationName: string;
  /** The address that the user confirmed. */
  address: string;
  counts: Record<InstanceStatus['state'], number>;
  /** The archive has taken responsibility for every instance. */
  isCommitted: boolean;
  /** Of the first instance that was not plainly stored. */
  detail: string;
  /** When it is tried again by itself, in ms since 1970. */
  retryAtMs: number | null;
  /** The share that is done, while it is being sent. */
  progress: number | null;
  /** The archive refused a Parametric Map, and the same map is at hand as PET images. */
  offersPetForm: boolean;
}

/** How many of a send's instances the archive lacks, or has not committed to. */
export const unfinishedOf = ({ counts }: Send) =>
  counts.waiting + counts.failed + counts.refused + counts.uncommitted;

export interface ReceiverState {
  /** Null until it has been set up. */
  settings: Receiver | null;
  enabled: boolean;
  /** The site's file decides, and the user cannot change it. */
  isPreset: boolean;
  isListening: boolean;
  /** Why it is not listening, although it is switched on. */
  failure: string;
  /** The latest calls and objects that it did not take. */
  problems: string[];
  ownAddresses: string[];
}

/** What the receiver's task reports as its stage. Any other stage is a problem, in words. */
export const RECEIVER_NEWS = { listening: 'listening', received: 'received' };

export interface InboxStudy extends ReceivedStudy {
  /** Of the patient's series in the library. */
  importedUids: string[];
}

export const inboxCalls = {
  'receiver.state': call({}, returns<ReceiverState>()),
  'receiver.save': call({ settings: receiverSchema, enabled: z.boolean() }),
  'inbox.list': call({}, returns<InboxStudy[]>()),
  /** Answers with its folder, for the import. */
  'inbox.open': call({ studyUid: uidSchema }, returns<Grant>()),
  'inbox.discard': call({ studyUid: uidSchema }),
};

const destinationId = userText;
const draft = {
  /** Null for a new one. */
  destinationId: destinationId.nullable(),
  destination: destinationSchema,
  /** What is left out stays as it is saved, for as long as the address does. */
  secret: z.string().max(8192).optional(),
  clientCertificateToken: z.string().optional(),
};

export const pacsCalls = {
  ...inboxCalls,
  ...filingCalls,

  'dicom.identity': call({ seriesId: id }, returns<Identity | null>()),
  'dicom.save': call({ order: orderSchema }, returns<{ folder: string; remark: string } | null>()),
  'dicom.send': call({ order: orderSchema, destinationId }, returns<{ remark: string }>()),

  'destinations.list': call({}, returns<SavedDestination[]>()),
  'destinations.save': call(draft, returns<string>()),
  'destinations.test': call(draft),
  'destinations.delete': call({ destinationId }),
  'destinations.forgetCredentials': call({ destinationId }),
  'destinations.readAuthority': call({ token: z.string() }, returns<string>()),

  'sends.list': call({}, returns<Send[]>()),
  'sends.instances': call({ sendId: id }, returns<InstanceStatus[]>()),
  'sends.retry': call({ sendId: id, asPet: z.boolean() }),
  'sends.stop': call({ sendId: id }),
  'sends.remove': call({ sendId: id }),

  'pacs.findStudies': call(
    { destinationId, query: studyQuerySchema },
    returns<{ studies: RemoteStudy[]; truncated: boolean }>(),
  ),
  'pacs.findSeries': call(
    { destinationId, studyUid: uidSchema },
    returns<{ series: RemoteSeries[]; truncated: boolean }>(),
  ),
  'pacs.retrieve': call(
    {
      destinationId,
      studyUid: uidSchema,
      seriesUids: z.array(uidSchema).min(1),
    },
    returns<{ grant: Grant; notes: string[] }>(),
  ),
  'pacs.discardRetrieved': call({}),
};
