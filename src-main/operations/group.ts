import { analyseGroup, type GroupScan, type GroupSettings } from '#shared/comparison/analyse-group';
import { NO_PARTICIPANTS, participantKey, type Participants } from '#shared/comparison/participants';
import type { JobOptions } from '#shared/contract/job';
import type { Problem } from '#shared/contract/problem';
import { listed } from '#shared/text/format';
import { writeGroup } from '#main/analysis/comparison/group-files';
import { findCohort, participantsFileOf, type CohortChoice } from '#main/analysis/results/find-results';
import { readParticipants } from '#main/formats/tables/participants';

interface GroupOptions extends CohortChoice, JobOptions {
  folder: string;
  overwrite?: boolean;
  /** In place of the dataset's own `participants.tsv`. */
  participantsFile?: string;
  /** The BIDS dataset that was fitted, which may have moved since. */
  dataset?: string;
}

/** A job of a cluster that never ran leaves no trace but this. */
function absenceFindings({ ids }: Participants, scans: readonly GroupScan[]): Problem[] {
  const present = new Set(scans.map(({ participant }) => participantKey(participant)));
  const absent = ids.filter((id) => !present.has(participantKey(id)));
  const message = `In the table of participants, but without a result: ${listed(absent)}.`;
  return absent.length ? [{ severity: 'warning', code: 'no-result', message }] : [];
}

/** Analyses the results under a folder as a cohort, and writes tables, maps and a report. */
export async function analyseFolder(root: string, settings: GroupSettings, options: GroupOptions) {
  const { folder, overwrite, signal, onProgress } = options;
  const cohort = await findCohort(root, options);
  const participantsFile = options.participantsFile ?? (await participantsFileOf(root, options.dataset));
  const participants = participantsFile ? await readParticipants(participantsFile) : NO_PARTICIPANTS;
  const found = analyseGroup(cohort.scans, participants, settings);
  const absences = options.participants ? [] : absenceFindings(participants, cohort.scans);
  const analysis = { ...found, problems: [...cohort.problems, ...absences, ...found.problems] };
  const inputs = participantsFile ? [...cohort.files, participantsFile] : cohort.files;
  const { files, problems } = await writeGroup(
    analysis,
    cohort.scans,
    { folder, overwrite, inputs },
    { signal, onProgress },
  );
  return { analysis: { ...analysis, problems }, files };
}
