// From what the user names to the results that are meant.
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import type { GroupScan } from '#shared/comparison/analyse-group';
import { ofCommonestMethod } from '#shared/comparison/comparable';
import { entityOf } from '#shared/comparison/fitted-result';
import { inScanOrder } from '#shared/comparison/scan-order';
import { InputError, type Problem } from '#shared/contract/problem';
import { listed } from '#shared/text/format';
import { readJson } from '#main/formats/files/text-file';
import { readRecord, recordedScans } from '../cohort/records';
import { readFittedFolder, readFittedTree, type FolderResult } from './fitted-folder';

const distinct = (values: readonly string[]) => [...new Set(values)];

/** Each scan's results, of which there is one for each method. */
function byScan(results: readonly FolderResult[]): FolderResult[][] {
  const scans = new Map<string, FolderResult[]>();
  for (const result of results) {
    const key = join(result.folder, result.name);
    scans.set(key, [...(scans.get(key) ?? []), result]);
  }
  return [...scans.values()];
}

const noResults = (path: string) =>
  new InputError(`${path} holds no results of Voxkin. It must be a folder that a fit or a batch wrote.`);

function ofMethod(results: FolderResult[], methodId: string | undefined, path: string): FolderResult[] {
  if (!results.length) throw noResults(path);
  const wanted = results.filter((result) => !methodId || result.methodId === methodId.toLowerCase());
  if (wanted.length) return wanted;
  const known = listed(distinct(results.map((result) => result.methodId)));
  throw new InputError(`${path} has no result of ${methodId}. It has ${known}.`);
}

/** The results of the one scan in a folder, or those that a file belongs to. */
async function resultsOfScan(path: string, methodId?: string): Promise<FolderResult[]> {
  const found = (await stat(path)).isDirectory()
    ? await readFittedTree(path)
    : (await readFittedFolder(dirname(path))).filter(({ files }) =>
        files.some((file) => basename(file) === basename(path)),
      );
  const scans = byScan(ofMethod(found, methodId, path));
  if (scans.length === 1) return scans[0];
  throw new InputError(
    `${path} holds the results of several scans: ${listed(scans.map(([{ name }]) => name))}. Name the folder of one, or one of its maps.`,
  );
}

/** One result for each path, all of one method if that can be. */
export async function findComparedResults(
  paths: readonly string[],
  methodId?: string,
): Promise<FolderResult[]> {
  const scans: FolderResult[][] = [];
  for (const path of paths) scans.push(await resultsOfScan(path, methodId));
  return ofCommonestMethod(scans);
}

export interface CohortChoice {
  methodId?: string;
  /** With or without `sub-`. */
  participants?: string[];
  /** With or without `ses-`, and in the order of test and retest. */
  sessions?: string[];
  /** A part of the scans' names. */
  match?: string;
}

/** Those whose entity is among the wanted labels, in the labels' order. Each label must be some scan's. */
function withEntity(scans: FolderResult[][], key: string, labels?: readonly string[]): FolderResult[][] {
  if (!labels) return scans;
  return distinct(labels.map((label) => label.replace(`${key}-`, ''))).flatMap((label) => {
    const own = scans.filter(([{ name }]) => entityOf(name, key) === label);
    if (own.length) return own;
    throw new InputError(`There is no result of ${key}-${label}.`);
  });
}

/** The names of those that failed in the latest batch. They may keep earlier files, which are not of this analysis. */
async function failedScans(root: string): Promise<string[]> {
  const names: string[] = [];
  for (const scan of await recordedScans(root))
    if ((await readRecord(root, scan))?.failure) names.push(scan.name);
  return names;
}

function refuseNamesakes(root: string, scans: readonly FolderResult[][]): void {
  const folders = new Map<string, string>();
  for (const [{ name, folder }] of scans) {
    const place = relative(root, folder) || '.';
    if (folders.has(name))
      throw new InputError(
        `Two scans are named ${name}, in ${folders.get(name)} and in ${place}. Move one away, or fit it under another name.`,
      );
    folders.set(name, place);
  }
}

/** One result for each scan under a folder. A scan's participant is the `sub-` of its name, or else the whole name. */
export async function findCohort(
  root: string,
  { methodId, participants, sessions, match = '' }: CohortChoice,
) {
  const all = await readFittedTree(root);
  const found = byScan(ofMethod(all, methodId, root)).sort(([a], [b]) => inScanOrder(a, b));
  const chosen = withEntity(withEntity(found, 'sub', participants), 'ses', sessions).filter(([{ name }]) =>
    name.includes(match),
  );
  const failed = await failedScans(root);
  const usable = chosen.filter(([{ name }]) => !failed.includes(name));
  if (!usable.length)
    throw new InputError(`No scan in ${root} is left: each has failed, or has a name that does not match.`);
  refuseNamesakes(root, usable);

  const namesOf = (scans: readonly FolderResult[][]) => scans.map(([{ name }]) => name);
  const foundNames = new Set(namesOf(found));
  const leftOut = {
    'since their last fit failed': failed,
    [`for want of a result of ${methodId}`]: namesOf(byScan(all)).filter((name) => !foundNames.has(name)),
  };
  const problems = Object.entries(leftOut)
    .filter(([, names]) => names.length)
    .map(([reason, names]): Problem => ({
      severity: 'warning',
      code: 'scans-left-out',
      message: `Left out, ${reason}: ${listed(names)}.`,
    }));
  const results = ofCommonestMethod(usable);
  const unnamed = namesOf(usable).filter((name) => !entityOf(name, 'sub'));
  if (unnamed.length) {
    const message = `Each of ${listed(unnamed, 4)} counts as another person, since its name has no "sub-".`;
    problems.push({ severity: 'note', code: 'no-subject', message });
  }
  const scans = results.map((result): GroupScan => {
    const subject = entityOf(result.name, 'sub');
    return { participant: subject ? `sub-${subject}` : result.name, title: result.name, result };
  });
  return { scans, problems, files: results.flatMap(({ files }) => files) };
}

const linksSchema = z.object({ DatasetLinks: z.object({ raw: z.string() }) });

/** The `participants.tsv` in a batch's output folder, or else in its dataset: the given one, or the one it names. */
export async function participantsFileOf(root: string, dataset?: string): Promise<string | undefined> {
  const description = join(root, 'dataset_description.json');
  const link =
    existsSync(description) && linksSchema.safeParse(await readJson(description)).data?.DatasetLinks.raw;
  const datasets = link ? [link.startsWith('file:') ? fileURLToPath(link) : resolve(root, link)] : [];
  return [root, ...(dataset ? [dataset] : datasets)]
    .map((folder) => join(folder, 'participants.tsv'))
    .find((path) => existsSync(path));
}
