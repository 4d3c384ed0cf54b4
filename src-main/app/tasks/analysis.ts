import { basename } from 'node:path';
import type { z } from 'zod';
import { advise } from '#main/analysis/advice/advise';
import type { AnalysisInputs } from '#main/analysis/prepare/preparation';
import { readMask, readRegions, writeRegions } from '#main/formats/labels/labels';
import { readBloodRecording } from '#main/formats/tables/blood';
import { readCurveTable } from '#main/formats/tables/curve-table';
import type { StoredSeries } from '#main/library/series';
import { fitIntoLibrary, type Preview } from '#main/operations/fit-into-library';
import type { attachmentKinds } from '#shared/contract/ipc/analysis';
import type { Attachments } from '#shared/contract/ipc/records';
import type { ScanProtocol } from '#shared/contract/protocol';
import type { RegistrationRecord } from '#shared/contract/registration';
import type { Region, SeriesHeader } from '#shared/contract/scan';
import { transaxialGrid } from '#shared/imaging/orientation';
import { simulate } from '#main/operations/simulate';
import type { ExperimentId } from '#shared/simulation/experiments/index';
import type { Warp } from '#shared/registration/warp';
import type { TaskJob } from './job';
import { decodeKeptNormals } from './normals';
import { analyserOf } from './open-scan';

export interface FitInput {
  series: StoredSeries;
  regions: Region[];
  /** The regions that came from each file. */
  labelSets: { names: string[]; isVouchedFor: boolean }[];
  /** Whether some regions came by a registration, which is always to the resting pose. */
  needsRestingPose: boolean;
  hasOwnLabels: boolean;
  /** For a partial-volume correction, the names of the regions that the atlas outlined. */
  atlasNames: string[];
  /** Of those, the ones that have not been edited. */
  asLaidNames: string[];
  registrations: RegistrationRecord[];
  attachments: Attachments;
  protocol: ScanProtocol;
}

/** A normal database's file, and the warp from the template to the scan. */
export interface NormalsInput {
  content: Uint8Array;
  warp: Warp | null;
}

export const inputsOf = ({
  regions,
  labelSets,
  needsRestingPose,
  hasOwnLabels,
  atlasNames,
  asLaidNames,
  registrations,
  attachments: { blood, referenceTable, mask },
}: FitInput): AnalysisInputs => ({
  regions,
  labelSets: labelSets.map(({ names, isVouchedFor }) => ({
    regions: regions.filter(({ name }) => names.includes(name)),
    isVouchedFor,
  })),
  hasOwnLabels,
  fromAtlas: regions.filter(({ name }) => atlasNames.includes(name)),
  editedFromAtlas: regions.filter(({ name }) => atlasNames.includes(name) && !asLaidNames.includes(name)),
  registrations,
  poseRegions: needsRestingPose ? [] : regions,
  needsRestingPose,
  blood,
  referenceTable: referenceTable?.table,
  mask: mask ? Uint32Array.from(mask.voxels) : undefined,
});

export const analysisTasks = {
  readRegions: ({ header, path }: { header: SeriesHeader; path: string }) =>
    readRegions(path, transaxialGrid(header.grid), header),

  writeRegions: (input: { header: SeriesHeader; regions: Region[]; path: string; overwrite: boolean }) =>
    writeRegions(input.path, input.regions, transaxialGrid(input.header.grid), {
      ...input,
      sformCode: input.header.sformCode,
    }),

  async readAttachment(input: {
    header: SeriesHeader;
    kind: z.infer<typeof attachmentKinds>;
    paths: string[];
  }): Promise<Partial<Attachments>> {
    const { header, kind, paths } = input;
    if (kind === 'blood') return { blood: await Promise.all(paths.map(readBloodRecording)) };
    const [path] = paths;
    const name = basename(path);
    if (kind === 'referenceTable') return { referenceTable: { name, table: await readCurveTable(path) } };
    return { mask: { name, voxels: [...(await readMask(path, transaxialGrid(header.grid)))] } };
  },

  async fit(
    input: FitInput & { normals?: NormalsInput; folder: string; preview: Preview | null },
    job: TaskJob,
  ) {
    const { series, protocol, folder, preview } = input;
    const normals = input.normals && {
      database: decodeKeptNormals(input.normals.content),
      warp: input.normals.warp,
    };
    const order = { inputs: inputsOf(input), protocol, normals, folder, preview, onSlices: job.sendPart };
    return fitIntoLibrary(analyserOf(series), order, job);
  },

  advise: (input: FitInput, job: TaskJob) =>
    advise(analyserOf(input.series), inputsOf(input), input.protocol, job),

  simulate: ({ experiment, count }: { experiment: ExperimentId; count: number }, job: TaskJob) =>
    simulate(experiment, { ...job, count }),

  async plasmaChain(input: FitInput, job: TaskJob) {
    const { steps, problems, changes } = await analyserOf(input.series).plasmaInput(
      inputsOf(input),
      input.protocol,
      job,
    );
    return { steps, problems, changes };
  },
};
