import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { InputError } from '#shared/contract/problem';
import type { Protocol } from '#shared/contract/protocol';
import { requirementsOf } from '#shared/kinetics/plan';
import { errorMessage } from '#main/formats/error-message';
import { openSeries } from '#main/formats/registry';
import { jsonText, readJson } from '#main/formats/text-file';
import { version } from '../../../package.json';
import { pathsOf, type InputFiles } from '../input-files';
import type { SlicePool } from '../pool';
import { runAnalysis } from '../run';
import {
  analysisKey,
  inputsKey,
  readRecord,
  recordPath,
  replaceFile,
  sizeOf,
  type ScanRecord,
} from './records';
import { bloodOf, derivativeRoots, findScans, labelsOf, ofParticipants, type Scan } from './scans';
import { writeCohortTables } from './table';

export interface BatchOptions {
  dataset: string;
  out: string;
  protocol: Protocol;
  participants?: string[];
  /** A derivatives folder, and a part of the label images' names. */
  labels?: string;
  labelsMatch?: string;
  /** Allows replacing the results of another protocol. */
  overwrite?: boolean;
  onScan(outcome: ScanOutcome, done: number, total: number): void;
}

export interface ScanOutcome extends Pick<ScanRecord, 'failure' | 'warnings'> {
  name: string;
  unchanged: boolean;
}

/** Refuses a folder that holds another dataset, or another protocol's results. */
async function claimFolder({ dataset, out, protocol, overwrite }: BatchOptions): Promise<void> {
  if (resolve(out) === resolve(dataset))
    throw new InputError(
      'The output folder must not be the dataset itself. Use its derivatives/voxkin, for instance.',
    );
  const path = join(out, 'dataset_description.json');
  if (existsSync(path)) {
    const earlier = (await readJson(path)) as {
      GeneratedBy?: { Name?: string }[];
      Protocol?: unknown;
    } | null;
    if (earlier?.GeneratedBy?.[0]?.Name !== 'Voxkin')
      throw new InputError(`${out} holds a dataset that Voxkin did not make. Choose another output folder.`);
    if (!overwrite && JSON.stringify(earlier.Protocol) !== JSON.stringify(protocol)) {
      throw new InputError(
        `${out} holds the results of another protocol. Choose another output folder, or replace them with --overwrite.`,
      );
    }
  }
  const description = {
    Name: 'Voxkin parametric maps',
    BIDSVersion: '1.10.0',
    DatasetType: 'derivative',
    GeneratedBy: [{ Name: 'Voxkin', Version: version }],
  };
  await replaceFile(path, jsonText({ ...description, Protocol: protocol }));
}

async function inputFilesOf(
  scan: Scan,
  labelRoots: string[],
  { protocol, labelsMatch, labels: asked }: BatchOptions,
): Promise<InputFiles> {
  const labels = await labelsOf(scan, labelRoots, {
    match: labelsMatch,
    anatomical: !!(asked ?? labelsMatch),
  });
  if (!labels && (protocol.input === 'reference' || labelsMatch || asked)) {
    throw new InputError(
      'It has no label image (*_dseg.nii[.gz]) in a pet folder of the derivatives. Those under anat are in the space of the MR; if they are registered to the scan, name their dataset with --labels.',
    );
  }
  return { labels, blood: protocol.input === 'plasma' ? await bloodOf(scan) : [] };
}

async function isIntact(folder: string, { outputs }: ScanRecord): Promise<boolean> {
  const intact = await Promise.all(
    Object.entries(outputs).map(async ([name, size]) => (await sizeOf(join(folder, name))) === size),
  );
  return intact.every(Boolean);
}

async function runScan(
  pool: SlicePool,
  scan: Scan,
  labelRoots: string[],
  options: BatchOptions,
): Promise<ScanOutcome> {
  const { out, protocol } = options;
  const folder = join(out, scan.folder);
  const earlier = await readRecord(out, scan);
  const record: ScanRecord = {
    analysis: analysisKey(protocol),
    inputs: '',
    outputs: {},
    rows: [],
    warnings: [],
    failure: null,
  };
  try {
    const [source, files] = [await openSeries(scan.file), await inputFilesOf(scan, labelRoots, options)];
    record.inputs = await inputsKey([...source.files, ...(await pathsOf(files))]);
    if (
      earlier?.failure === null &&
      earlier.analysis === record.analysis &&
      earlier.inputs === record.inputs &&
      (await isIntact(folder, earlier))
    ) {
      return { name: scan.name, unchanged: true, failure: null, warnings: earlier.warnings };
    }
    const written = await runAnalysis(pool, source, { files, protocol }, { folder, overwrite: true });
    for (const file of written.files) record.outputs[basename(file)] = (await sizeOf(file))!;
    record.rows = written.tables.flatMap(([headings, ...rows]) =>
      rows.map((row) => Object.fromEntries(headings.map((heading, at) => [heading, row[at]]))),
    );
    record.warnings = written.problems
      .filter(({ severity }) => severity === 'warning')
      .map(({ message }) => message);
  } catch (error) {
    record.failure = errorMessage(error);
  }
  // Earlier results that this run did not replace would pass for its own. A failure keeps those of the same protocol.
  if (record.failure && earlier?.analysis === record.analysis) record.outputs = earlier.outputs;
  const stale = Object.keys(earlier?.outputs ?? {}).filter((name) => !(name in record.outputs));
  await Promise.all(stale.map((name) => rm(join(folder, basename(name)), { force: true })));
  await replaceFile(recordPath(out, scan), jsonText(record)).catch(
    (error) => (record.failure ??= errorMessage(error)),
  );
  return { name: scan.name, unchanged: false, failure: record.failure, warnings: record.warnings };
}

/** Runs a protocol over a PET-BIDS dataset. A scan that fails is recorded, and the rest go on. */
export async function runBatch(pool: SlicePool, given: BatchOptions): Promise<ScanOutcome[]> {
  // The input is settled once, so that a scan which happens to have blood is not analysed otherwise.
  const byReference = given.protocol.reference.length > 0;
  const { protocol } = requirementsOf(given.protocol, {
    reference: byReference,
    plasma: !byReference || given.protocol.input === 'plasma',
  });
  const options = { ...given, protocol };
  const all = await findScans(options.dataset);
  const scans = options.participants ? ofParticipants(all, options.participants) : all;
  const labelRoots = await derivativeRoots(options.dataset, options.labels);
  await claimFolder(options);

  const outcomes: ScanOutcome[] = [];
  for (const scan of scans) {
    outcomes.push(await runScan(pool, scan, labelRoots, options));
    options.onScan(outcomes.at(-1)!, outcomes.length, scans.length);
  }
  await writeCohortTables(options.out, all, analysisKey(protocol));
  return outcomes;
}
