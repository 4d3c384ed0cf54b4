import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from '#shared/contract/problem';
import type { Plan } from '#shared/contract/results';
import type { SeriesHeader } from '#shared/contract/scan';
import { mappedMeasures } from '#shared/comparison/normals/z-measure';
import { stemOf } from '#main/formats/bids';
import { refuseInputs } from '#main/formats/files/atomic-file';
import type { Checksum } from '#main/formats/files/checksum';
import { readJson } from '#main/formats/files/text-file';
import { FIT_INFO } from './fit-info';
import { TRANSFORMS_ENDING } from './scan-files';
import { resultName } from './sidecars';

const checksums = z.array(z.object({ Name: z.string(), SHA256: z.string() }));

const sidecarSchema = z.object({
  SoftwareName: z.literal('Voxkin'),
  Model: z.string(),
  Measure: z.string(),
  Protocol: z.object({ methods: z.array(z.string()) }),
  SourceSeriesInstanceUID: z.string().optional(),
  SourceChecksums: checksums.optional(),
  /** The files of motion, atlas, anatomy and template space that go with the result. */
  Companions: z.array(z.string()).catch([]),
  /** Version 0.1 kept the checksums here. */
  Sources: checksums.catch([]),
});
type Sidecar = z.infer<typeof sidecarSchema>;

/** What a method writes beside its maps and their sidecars. */
const OTHER_ENDINGS = [
  'desc-status_dseg.nii.gz',
  'desc-status_dseg.tsv',
  'kinpar.tsv',
  'tacs.tsv',
  'tacs.json',
  'report.html',
  FIT_INFO,
];

/** The run that is about to be written. */
export interface NewRun {
  /** What its files' names start with. */
  name: string;
  /** With those that were asked for and failed. */
  methodIds: readonly string[];
  seriesInstanceUid?: string;
  /** The image's comes first. */
  sources: readonly Checksum[];
}

export const newRunOf = async (
  { name, dicom }: SeriesHeader,
  methodIds: readonly string[],
  sources: Promise<readonly Checksum[]>,
): Promise<NewRun> => ({
  name,
  methodIds,
  seriesInstanceUid: dicom?.seriesInstanceUid,
  sources: await sources,
});

/** Of the first input's voxels: its one file, or both halves of a pair. An edited sidecar makes no other scan. */
function imageDigests([first, ...others]: readonly Checksum[]): string {
  const isOtherHalf = ({ Name }: Checksum) =>
    /\.(hdr|img)(\.gz)?$/i.test(Name) && stemOf(Name) === stemOf(first.Name);
  return [first, ...others.filter(isOtherHalf)]
    .map(({ SHA256 }) => SHA256)
    .sort()
    .join();
}

/** True where an earlier result of the same name is of another image. */
function isOfAnotherScan(sidecar: Sidecar, { seriesInstanceUid, sources }: NewRun): boolean {
  if (seriesInstanceUid) return seriesInstanceUid !== sidecar.SourceSeriesInstanceUID;
  const earlier = sidecar.SourceChecksums ?? sidecar.Sources;
  if (!earlier.length || !sources.length) return false;
  return imageDigests(earlier) !== imageDigests(sources);
}

/** The names that a sidecar vouches for. None for a copy that somebody made under another name. */
function namesDescribedBy(fileName: string, { Model, Measure }: Sidecar, name: string): string[] {
  const named = (ending: string) => resultName(name, Model, ending);
  const others = OTHER_ENDINGS.map(named);
  if (fileName === named('kinpar.json')) return [fileName, ...others];
  if (fileName !== named(`meas-${Measure}_mimap.json`)) return [];
  return [fileName, named(`meas-${Measure}_mimap.nii.gz`), ...others];
}

const namesIn = async (folder: string) => (existsSync(folder) ? readdir(folder) : []);

/** Voxkin's sidecars in a folder whose names start with `name`, by file name. */
async function sidecarsIn(folder: string, name: string): Promise<Map<string, Sidecar>> {
  const sidecars = new Map<string, Sidecar>();
  for (const fileName of await namesIn(folder)) {
    if (!fileName.startsWith(`${name}_model-`) || !fileName.endsWith('.json')) continue;
    const sidecar = sidecarSchema.safeParse(await readJson(join(folder, fileName)).catch(() => null)).data;
    if (sidecar) sidecars.set(fileName, sidecar);
  }
  return sidecars;
}

/** The files in which earlier fits of a scan left their transforms. A folder that cannot be listed has none. */
export async function storedTransformFiles(folder: string, name: string): Promise<string[]> {
  const names = await namesIn(folder).catch(() => []);
  return names
    .filter((fileName) => fileName.startsWith(`${name}_`) && fileName.endsWith(`_${TRANSFORMS_ENDING}`))
    .map((fileName) => join(folder, fileName));
}

/** Two scans' results must not pass for one's. `run` waits for checksums, so only a namesake calls it. */
export async function refuseOtherScan(
  folder: string,
  name: string,
  run: () => Promise<NewRun>,
): Promise<void> {
  for (const [fileName, sidecar] of await sidecarsIn(folder, name)) {
    if (!namesDescribedBy(fileName, sidecar, name).length || !isOfAnotherScan(sidecar, await run())) continue;
    throw new InputError(`${folder} holds the results of another scan that is also named ${name}.`, {
      code: 'other-scan-results',
      remedy: { id: 'replace-other-scan' },
    });
  }
}

const givesWayTo = (sidecar: Sidecar, run: NewRun) =>
  run.methodIds.includes(sidecar.Model) || isOfAnotherScan(sidecar, run);

/** The names of the scan's own files that other methods' results cite, which a new run must leave as they are. */
export async function companionsInUse(folder: string, run: NewRun): Promise<Set<string>> {
  const staying = [...(await sidecarsIn(folder, run.name))].filter(
    ([fileName, sidecar]) =>
      namesDescribedBy(fileName, sidecar, run.name).length && !givesWayTo(sidecar, run),
  );
  return new Set(staying.flatMap(([, { Companions }]) => Companions));
}

/**
 * The files in a folder that would pass for a new run's: the earlier results of its methods, a report
 * that covers any of them, and results of another scan under the same name. Other methods' results for
 * this scan stay. A file counts as Voxkin's only if one of Voxkin's sidecars accounts for it.
 */
export async function supersededResults(folder: string, run: NewRun): Promise<string[]> {
  const present = await namesIn(folder);
  const superseded = new Set<string>();
  const stillNeeded = await companionsInUse(folder, run);
  for (const [fileName, sidecar] of await sidecarsIn(folder, run.name)) {
    const names = namesDescribedBy(fileName, sidecar, run.name);
    const companions = names.length
      ? sidecar.Companions.filter((name) => name.startsWith(`${run.name}_`))
      : [];
    if (givesWayTo(sidecar, run)) {
      for (const name of [...names, ...companions]) superseded.add(name);
      continue;
    }
    if (names.length && sidecar.Protocol.methods.some((id) => run.methodIds.includes(id))) {
      superseded.add(resultName(run.name, sidecar.Protocol.methods[0], 'report.html'));
    }
  }
  return present
    .filter((name) => superseded.has(name) && !stillNeeded.has(name))
    .map((name) => join(folder, name));
}

/**
 * Refuses, before the work and not after it, to replace results of which one is an input: the atlas's labels, say.
 * `run` waits for checksums, so it is called only where an input lies in the folder.
 */
export async function refuseLosingInputs(
  folder: string,
  inputs: readonly string[],
  run: () => Promise<NewRun>,
): Promise<void> {
  if (!inputs.some((input) => dirname(resolve(input)) === resolve(folder))) return;
  await refuseInputs(await supersededResults(folder, await run()), inputs);
}

/** What saving a plan's results would replace or remove, for a user to agree to. */
export async function filesInTheWay(folder: string, run: NewRun, plan: Plan): Promise<string[]> {
  const namesakes = run.methodIds.flatMap((id) => {
    const maps = mappedMeasures(plan, id).map((measure) => `meas-${measure.id}_mimap`);
    const endings = [
      ...maps.flatMap((map) => [`${map}.nii.gz`, `${map}.json`]),
      'kinpar.json',
      ...OTHER_ENDINGS,
    ];
    return endings.map((ending) => join(folder, resultName(run.name, id, ending)));
  });
  return [
    ...new Set([...namesakes.filter((path) => existsSync(path)), ...(await supersededResults(folder, run))]),
  ];
}
