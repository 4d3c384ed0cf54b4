import { storedProtocol, requestedProtocolSchema } from '#shared/contract/stored/protocol';
import { existsSync } from 'node:fs';
import { realpath, rm } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { InputError } from '#shared/contract/problem';
import { withEdits, type ScanProtocol } from '#shared/contract/protocol';
import { requirementsOf } from '#shared/kinetics/planning/requirements';
import { resolveSettings } from '#shared/kinetics/methods/registry';
import { refuseInputs } from '#main/formats/files/atomic-file';
import { jsonText, readJson } from '#main/formats/files/text-file';
import { version } from '../../../package.json';
import {
  analysisKey,
  intactOutputs,
  readRecord,
  recordedScans,
  recordPath,
  replaceFiles,
  type CohortAnalysis,
} from './records';
import type { CohortScan } from './scans';
import { COHORT_TABLE, SCAN_TABLE, writeCohortTables } from './table';

export interface OutputFolder extends CohortAnalysis {
  dataset: string;
  out: string;
  /** Allows replacing the results of another protocol. */
  overwrite?: boolean;
  /** The files that the settings were read from. */
  inputs: readonly string[];
}

/** What BIDS URIs call the dataset that was fitted. */
const SOURCE_DATASET = 'raw';

const descriptionSchema = z.object({
  GeneratedBy: z.tuple([z.object({ Name: z.literal('Voxkin') })], z.unknown()),
  Protocol: z.looseObject({}).optional(),
  RegionsFromAtlas: z.boolean().default(false),
});

const withSlashes = (path: string) => path.split(sep).join('/');

/** Undefined for a file outside the dataset. */
export function bidsUri(dataset: string, file: string): string | undefined {
  const path = relative(dataset, file);
  const isOutside = isAbsolute(path) || path.split(sep)[0] === '..';
  return isOutside ? undefined : `bids:${SOURCE_DATASET}:${withSlashes(path)}`;
}

function descriptionOf({ dataset, out, protocol, commonEdits, byAtlas }: OutputFolder) {
  const link = relative(out, dataset);
  return {
    Name: 'Voxkin parametric maps',
    BIDSVersion: '1.10.0',
    DatasetType: 'derivative',
    GeneratedBy: [{ Name: 'Voxkin', Version: version }],
    // No relative path leads to another drive.
    DatasetLinks: { [SOURCE_DATASET]: isAbsolute(link) ? pathToFileURL(link).href : withSlashes(link) },
    Protocol: storedProtocol(withEdits(protocol, commonEdits)),
    RegionsFromAtlas: byAtlas || undefined,
  };
}

/** A scan's files, and last its record, if they are of another analysis. */
async function filesOfOtherAnalysis(folder: OutputFolder, scan: Pick<CohortScan, 'name' | 'folder'>) {
  const { out } = folder;
  const record = await readRecord(out, scan);
  if (!record || record.analysis === analysisKey(folder)) return [];
  return [...(await intactOutputs(join(out, scan.folder), record)), recordPath(out, scan)];
}

/** Of every scan, whether or not this run fits it. Gives the count of scans that had any. */
async function removeOtherAnalyses(folder: OutputFolder): Promise<number> {
  const scans = await recordedScans(folder.out);
  const filesByScan: string[][] = [];
  for (const scan of scans) filesByScan.push(await filesOfOtherAnalysis(folder, scan));
  await refuseInputs(filesByScan.flat(), folder.inputs);
  for (const scan of scans) {
    // Looked up again, since a run that shares the folder may have refitted the scan by now.
    for (const file of await filesOfOtherAnalysis(folder, scan)) await rm(file, { force: true });
  }
  // A scan that had failed has only its record.
  return filesByScan.filter((files) => files.length > 1).length;
}

const withDenoisingSpeltOut = (protocol: ScanProtocol): ScanProtocol =>
  protocol.denoise === 'auto' && protocol.methods.length ? { ...protocol, denoise: 'off' } : protocol;

/** True where the protocol that a folder records means the same as the one that is asked for. */
function isSameProtocol(recorded: Record<string, unknown> | undefined, wanted: ScanProtocol): boolean {
  const parsed = requestedProtocolSchema.safeParse(recorded).data;
  if (!parsed) return false;
  const earlier = withDenoisingSpeltOut(parsed);
  const asked = withDenoisingSpeltOut(wanted);
  if (recorded?.version !== 1) return isDeepStrictEqual(earlier, asked);
  // Version 1 was recorded with the default method and settings filled in, and other defaults for blood.
  const { methods, input } = requirementsOf(asked, { reference: true, plasma: true });
  return isDeepStrictEqual(earlier, {
    ...asked,
    methods: methods.map(({ id }) => id),
    settings: resolveSettings(methods, asked.settings),
    plasma: input === 'plasma' ? asked.plasma : earlier.plasma,
  });
}

/**
 * Makes a folder the home of one protocol's results. It refuses one that holds another dataset, or
 * another protocol's results unless they may go. Gives the count of scans whose results went.
 */
export async function claimFolder(folder: OutputFolder, scans: readonly CohortScan[]): Promise<number> {
  const { dataset, out, protocol, commonEdits, overwrite, inputs } = folder;
  if (existsSync(out) && (await realpath(out)) === (await realpath(dataset))) {
    throw new InputError(
      'The output folder must not be the dataset itself. Use its derivatives/voxkin, for instance.',
    );
  }
  const path = join(out, 'dataset_description.json');
  const earlier = existsSync(path) ? await readJson(path) : undefined;
  let holdsThisProtocol = false;
  if (earlier === undefined) {
    const table = [COHORT_TABLE, SCAN_TABLE].find((name) => existsSync(join(out, name)));
    // A run that shares the folder writes the description before any table.
    if (table && !overwrite && !existsSync(path))
      throw new InputError(`${table} already exists in ${out}.`, {
        code: 'output-exists',
        remedy: { id: 'overwrite' },
      });
  } else {
    const described = descriptionSchema.safeParse(earlier).data;
    if (!described)
      throw new InputError(`${out} holds a dataset that Voxkin did not make. Choose another output folder.`);
    holdsThisProtocol =
      described.RegionsFromAtlas === !!folder.byAtlas &&
      isSameProtocol(described.Protocol, withEdits(protocol, commonEdits));
    if (!overwrite && !holdsThisProtocol) {
      throw new InputError(`${out} holds the results of another protocol.`, {
        code: 'other-protocol',
        remedy: { id: 'replace-other-protocol' },
      });
    }
  }
  const description = jsonText(descriptionOf(folder));
  const changes = description !== jsonText(earlier);
  if (changes) await refuseInputs([path], inputs);
  // A record's key also differs with Voxkin's version, which is no reason to remove results.
  const mayClear = overwrite && !holdsThisProtocol;
  const clearedCount = mayClear ? await removeOtherAnalyses(folder) : 0;
  if (clearedCount) await writeCohortTables(out, scans, analysisKey(folder));
  if (changes) await replaceFiles({ [path]: description });
  return clearedCount;
}
