import { writeFile } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { normalDatabaseReport } from '#main/analysis/outputs/report/normals';
import { findCohort, participantsFileOf } from '#main/analysis/results/find-results';
import { loadAtlas } from '#main/formats/atlas-files';
import { writeTogether, type WriteOptions } from '#main/formats/files/atomic-file';
import { encodeNormalDatabase } from '#main/formats/normal-database';
import { readParticipants } from '#main/formats/tables/participants';
import type { GroupScan } from '#shared/comparison/analyse-group';
import type { FittedResult } from '#shared/comparison/fitted-result';
import { ageAmong } from '#shared/comparison/normals/ages';
import { buildNormalDatabase, type BuildOptions } from '#shared/comparison/normals/build';
import { templateBrain } from '#shared/comparison/normals/database';
import { cellsFor, NO_PARTICIPANTS, type Participants } from '#shared/comparison/participants';
import { InputError } from '#shared/contract/problem';

type Options = Omit<BuildOptions, 'brain'>;

/** A database and its file's content, with what the user should know of its controls. */
export async function buildNormals(controls: readonly FittedResult[], options: Options) {
  const built = await buildNormalDatabase(controls, { ...options, brain: templateBrain(await loadAtlas()) });
  return { ...built, content: encodeNormalDatabase(built.database) };
}

interface FolderOptions extends Omit<Options, 'name'>, WriteOptions {
  file: string;
  name?: string;
  methodId?: string;
  /** A table of the controls' ages, which come before those in their scans' files. */
  participants?: string;
  /** Only those who have this in the table's column `group`. */
  group?: string;
}

function inGroup(scans: GroupScan[], participants: Participants, group: string): GroupScan[] {
  const groups = cellsFor(
    participants,
    'group',
    scans.map(({ participant }) => participant),
  );
  const members = scans.filter((_, at) => groups[at].toLowerCase() === group.toLowerCase());
  if (!members.length) throw new InputError(`No fitted scan is of the group "${group}".`);
  return members;
}

async function controlsIn(
  folders: readonly string[],
  { methodId, group, usesAge, ...options }: FolderOptions,
) {
  const cohorts = [];
  for (const folder of folders) cohorts.push(await findCohort(folder, { methodId }));
  const scans = cohorts.flatMap((cohort) => cohort.scans);
  const table =
    options.participants ?? (folders.length === 1 ? await participantsFileOf(folders[0]) : undefined);
  const participants = table ? await readParticipants(table) : NO_PARTICIPANTS;
  const controls = (group ? inGroup(scans, participants, group) : scans).map(({ participant, result }) => ({
    ...result,
    ageYears: usesAge ? (ageAmong(participants, participant) ?? result.ageYears) : null,
  }));
  return {
    controls,
    leftOut: cohorts.flatMap(({ problems }) => problems),
    inputs: [...cohorts.flatMap(({ files }) => files), ...(table ? [table] : [])],
  };
}

/** Builds a database from fitted folders, and writes it with its report beside it. */
export async function buildNormalsFromFolders(folders: readonly string[], options: FolderOptions) {
  const { file, overwrite } = options;
  const { controls, leftOut, inputs } = await controlsIn(folders, options);
  const stem = file.slice(0, file.length - extname(file).length);
  const report = `${stem}_report.html`;
  return writeTogether({ overwrite, inputs }, async (stage) => {
    const stagedFile = await stage(file);
    const stagedReport = await stage(report);
    const built = await buildNormals(controls, { ...options, name: options.name ?? basename(stem) });
    const problems = [...leftOut, ...built.problems];
    await writeFile(stagedFile, built.content);
    await writeFile(stagedReport, normalDatabaseReport(built.database, problems));
    return { database: built.database, problems, files: [file, report] };
  });
}
