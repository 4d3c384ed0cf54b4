import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError, type Problem } from '#shared/contract/problem';
import { inCommandLineWords } from '#shared/contract/remedy-options';
import { withEdits, type Protocol } from '#shared/contract/protocol';
import type { Grid } from '#shared/imaging/grid';
import { listed } from '#shared/text/format';
import { requirementsOf } from '#shared/kinetics/planning/requirements';
import { errorMessage } from '#main/formats/files/error-message';
import { openSeries } from '#main/formats/registry';
import { jsonText } from '#main/formats/files/text-file';
import { pathsOf, type AnalysisRequest, type InputFiles } from '#main/analysis/scan/input-files';
import type { StagedAnalysis } from '#main/analysis/outputs/write-analysis';
import { inTemplateName } from '#main/analysis/outputs/template-maps';
import type { SlicePool } from '#main/analysis/threads/pool';
import { runAnalysis } from '#main/analysis/fit/run';
import { bidsUri, claimFolder, type OutputFolder } from '#main/analysis/cohort/output-folder';
import {
  analysisKey,
  inputsKey,
  intactOutputs,
  readRecord,
  recordPath,
  replaceFiles,
  sizeOf,
  type ScanRecord,
} from '#main/analysis/cohort/records';
import { editsOfScan, readScanSettings, type ScanSettings } from '#main/analysis/cohort/scan-settings';
import {
  bloodOf,
  derivativeRoots,
  findScans,
  ofParticipants,
  type CohortScan,
} from '#main/analysis/cohort/scans';
import { t1ImageOf } from '#main/analysis/cohort/anatomy';
import { labelFilesOf, usesAtlas } from '#main/analysis/cohort/region-sources';
import { writeCohortTables } from '#main/analysis/cohort/table';
import { ageAmong } from '#shared/comparison/normals/ages';
import { NO_PARTICIPANTS, type Participants } from '#shared/comparison/participants';
import { readNormalDatabase } from '#main/formats/normal-database';
import { readParticipants } from '#main/formats/tables/participants';

export interface BatchOptions extends OutputFolder, Pick<AnalysisRequest, 'atlas' | 'space'> {
  /** Takes labels as they lie, without checking them against the head. */
  labelsOn?: 'scan';
  participants?: string[];
  /** A derivatives folder, and a part of the label images' names. */
  labels?: string;
  labelsMatch?: string;
  /** A file with the settings that belong to single scans. */
  scanSettings?: string;
  /** A normal database, for z-scores. */
  normals?: string;
  /** The results of another protocol were removed for this many scans. */
  onCleared(scanCount: number): void;
  onScan(outcome: ScanOutcome, done: number, total: number): void;
}

export interface ScanOutcome extends Pick<ScanRecord, 'failure' | 'errors' | 'warnings'> {
  name: string;
  unchanged: boolean;
}

interface Cohort extends BatchOptions {
  labelRoots: string[];
  settingsByScan: ReadonlyMap<string, ScanSettings>;
  /** Read only where ages are needed. */
  participantTable: Participants;
}

const needsRegions = ({ input, pvc }: Protocol) => input === 'reference' || pvc !== 'none';

async function inputFilesOf(scan: CohortScan, grid: Grid, cohort: Cohort): Promise<InputFiles> {
  const { protocol, dataset, byAtlas, labelsMatch, labels: asked } = cohort;
  const blood = protocol.input === 'plasma' ? await bloodOf(scan) : [];
  if (byAtlas) return { blood, anatomy: await t1ImageOf(dataset, scan) };
  const files = await labelFilesOf(scan, cohort, grid);
  if (!files.labels && (needsRegions(protocol) || labelsMatch || asked)) {
    throw new InputError('It has no label image (*_dseg.nii[.gz]) in a pet folder of the derivatives.', {
      code: 'no-labels',
      remedy: { id: 'name-label-dataset' },
    });
  }
  // Labels that nobody named, and that were found beside the anatomy, cannot be meant to lie over the scan.
  const areAsTheyLie = cohort.labelsOn && (!files.labelsOn || asked || labelsMatch);
  return areAsTheyLie ? { labels: files.labels, labelsOn: 'scan', blood } : { ...files, blood };
}

/** What a scan's record keeps of its results. */
async function summaryOf({ staged, tables, problems }: StagedAnalysis) {
  const messages = (wanted: Problem['severity']) =>
    problems.filter(({ severity }) => severity === wanted).map(inCommandLineWords);
  const outputs: ScanRecord['outputs'] = {};
  for (const [path, partial] of staged) outputs[basename(path)] = (await sizeOf(partial))!;
  const rows = tables.flatMap(([headings, ...cells]) =>
    cells.map((row) => Object.fromEntries(headings.map((heading, at) => [heading, row[at]]))),
  );
  return { outputs, rows, errors: messages('error'), warnings: messages('warning') };
}

async function runScan(pool: SlicePool, scan: CohortScan, cohort: Cohort): Promise<ScanOutcome> {
  const { dataset, out, inputs } = cohort;
  const folder = join(out, scan.folder);
  const ownSettings = cohort.settingsByScan.get(scan.name);
  const blank: ScanRecord = {
    analysis: analysisKey(cohort),
    ownSettings: ownSettings?.asWritten ?? null,
    inputs: '',
    outputs: {},
    rows: [],
    errors: [],
    warnings: [],
    failure: null,
  };
  const earlier = await readRecord(out, scan);
  const earlierFiles = earlier ? await intactOutputs(folder, earlier) : [];
  const isSameAnalysis = earlier?.analysis === blank.analysis && earlier.ownSettings === blank.ownSettings;
  const superseded = async () => earlierFiles;
  const outcomeOf = ({ failure, errors, warnings }: ScanRecord, unchanged = false) => ({
    name: scan.name,
    unchanged,
    failure,
    errors,
    warnings,
  });

  try {
    const source = await openSeries(scan.file);
    const files = { ...(await inputFilesOf(scan, source.header.grid, cohort)), normals: cohort.normals };
    const ageYears = ageAmong(cohort.participantTable, scan.entities.sub);
    const ofFiles = await inputsKey([
      ...source.files,
      ...(await pathsOf(files)),
      ...(files.anatomy ? [files.anatomy] : []),
    ]);
    const key = ageYears === undefined ? ofFiles : `${ofFiles} ${ageYears}`;
    const isIntact = earlierFiles.length === Object.keys(earlier?.outputs ?? {}).length;
    const hasSpace =
      cohort.space !== 'template' ||
      earlierFiles.some((file) => basename(file).startsWith(inTemplateName(scan.name)));
    if (isSameAnalysis && !earlier.failure && earlier.inputs === key && isIntact && hasSpace)
      return outcomeOf(earlier, true);

    const record = { ...blank, inputs: key };
    const edits = { ...editsOfScan(cohort.commonEdits, ownSettings?.edits) };
    if (ageYears !== undefined) edits.corrections = { ageYears, ...edits.corrections };
    const request = {
      files,
      protocol: withEdits(cohort.protocol, edits),
      atlas: cohort.byAtlas,
      space: cohort.space,
    };
    await runAnalysis(pool, source, request, {
      folder,
      overwrite: true,
      inputs,
      superseded,
      uriOf: (file) => bidsUri(dataset, file),
      async writeBeside(analysis, stage) {
        Object.assign(record, await summaryOf(analysis));
        await writeFile(await stage(recordPath(out, scan)), jsonText(record));
      },
    });
    return outcomeOf(record);
  } catch (error) {
    // Earlier results stay, and the failure keeps them out of the table. Only overwriting gives up outdated ones.
    const keepsEarlier = isSameAnalysis || !cohort.overwrite;
    const outputs = keepsEarlier && earlier ? earlier.outputs : {};
    const record = { ...blank, failure: errorMessage(error), outputs };
    await replaceFiles(
      { [recordPath(out, scan)]: jsonText(record) },
      { inputs, superseded: keepsEarlier ? undefined : superseded },
    ).catch((second) => {
      record.failure += ` The failure could not be recorded: ${errorMessage(second)}`;
    });
    return outcomeOf(record);
  }
}

/** A rerun that forgets the scans' own settings would bring back the frames and samples that they left out. */
async function refuseLosingSettings(out: string, scans: readonly CohortScan[]): Promise<void> {
  const names: string[] = [];
  for (const scan of scans) if ((await readRecord(out, scan))?.ownSettings) names.push(scan.name);
  if (!names.length) return;
  throw new InputError(`The results of ${listed(names)} were made with a file of settings by scan.`, {
    code: 'scan-settings-missing',
    remedy: { id: 'repeat-scan-settings' },
  });
}

/** A database that cannot be read would fail every scan, so it stops the run. */
async function participantsForNormals({ dataset, normals }: BatchOptions): Promise<Participants> {
  if (!normals) return NO_PARTICIPANTS;
  const { database } = await readNormalDatabase(normals);
  const table = join(dataset, 'participants.tsv');
  return database.description.ageYears && existsSync(table) ? readParticipants(table) : NO_PARTICIPANTS;
}

/** Runs a protocol over a PET-BIDS dataset. A scan that fails is recorded, and the rest go on. */
export async function runBatch(pool: SlicePool, options: BatchOptions): Promise<ScanOutcome[]> {
  const { dataset, out, scanSettings } = options;
  const all = await findScans(dataset);
  const hasBlood = (await Promise.all(all.map(bloodOf))).some((files) => files.length);
  const byReference =
    !hasBlood || options.protocol.reference.length > 0 || options.protocol.input === 'reference';
  const { input } = requirementsOf(withEdits(options.protocol, options.commonEdits), {
    reference: byReference,
    plasma: !byReference || options.protocol.input === 'plasma',
  });
  // The input is settled once, so that a scan which happens to have blood is not analysed otherwise.
  // A method that is not named is left to each scan's plan, since it depends on the tracer.
  const protocol = { ...options.protocol, input };
  const labelRoots = await derivativeRoots(dataset, options.labels);
  const byAtlas =
    options.atlas || (needsRegions(protocol) && (await usesAtlas(all, { ...options, labelRoots })));
  const scans = options.participants ? ofParticipants(all, options.participants) : all;
  const cohort: Cohort = {
    ...options,
    protocol,
    labelRoots,
    byAtlas,
    participantTable: await participantsForNormals(options),
    settingsByScan: scanSettings ? await readScanSettings(scanSettings, all) : new Map(),
  };
  if (!scanSettings && !options.overwrite) await refuseLosingSettings(out, scans);
  const clearedCount = await claimFolder(cohort, all);
  if (clearedCount) options.onCleared(clearedCount);

  const outcomes: ScanOutcome[] = [];
  for (const scan of scans) {
    const outcome = await runScan(pool, scan, cohort);
    outcomes.push(outcome);
    options.onScan(outcome, outcomes.length, scans.length);
  }
  await writeCohortTables(out, all, analysisKey(cohort));
  return outcomes;
}
