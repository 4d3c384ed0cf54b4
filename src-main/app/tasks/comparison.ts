import { writeComparison } from '#main/analysis/comparison/comparison-files';
import { comparisonReport } from '#main/analysis/comparison/comparison-report';
import type { FileSetTarget } from '#main/analysis/comparison/file-set';
import { reportWithMaps, writeGroup } from '#main/analysis/comparison/group-files';
import { readLibraryResult, type LibraryResult } from '#main/library/fitted-results';
import { analyseGroup, type GroupScan, type GroupSettings } from '#shared/comparison/analyse-group';
import { ofCommonestMethod } from '#shared/comparison/comparable';
import { compareScans, type ComparisonSettings } from '#shared/comparison/compare-scans';
import type { FittedResult } from '#shared/comparison/fitted-result';
import type { Participants } from '#shared/comparison/participants';
import type { TaskJob } from './job';
import { analyserOf } from './open-scan';

interface Chosen {
  results: LibraryResult[];
  methodId?: string;
}

interface ComparisonInput extends Chosen {
  settings: ComparisonSettings;
  /** Who the report is of. */
  patient: string;
}

interface GroupInput extends Chosen {
  /** For each result. */
  scans: Omit<GroupScan, 'result'>[];
  participants: Participants;
  settings: GroupSettings;
}

async function readChosen({ results, methodId }: Chosen, job: TaskJob): Promise<FittedResult[]> {
  const byScan: FittedResult[][] = [];
  for (const stored of results) {
    job.signal.throwIfAborted();
    job.onProgress('Reading the results', byScan.length / results.length);
    const own = await readLibraryResult(stored, () =>
      analyserOf(stored.series).sumsFor(stored.analysis.plan, job),
    );
    const wanted = own.filter((result) => result.methodId === methodId);
    byScan.push(wanted.length ? wanted : own);
  }
  return ofCommonestMethod(byScan);
}

const compare = async (input: ComparisonInput, job: TaskJob) =>
  compareScans(await readChosen(input, job), input.settings, job);

async function analyse(input: GroupInput, job: TaskJob) {
  const scans = (await readChosen(input, job)).map((result, at) => ({ ...input.scans[at], result }));
  return { scans, analysis: analyseGroup(scans, input.participants, input.settings) };
}

export const comparisonTasks = {
  compare,
  comparisonReport: async (input: ComparisonInput, job: TaskJob) =>
    comparisonReport(await compare(input, job), input.patient),
  async saveComparison(input: ComparisonInput & { target: FileSetTarget & { name: string } }, job: TaskJob) {
    return writeComparison(await compare(input, job), { ...input.target, patient: input.patient }, job);
  },

  analyseGroup: async (input: GroupInput, job: TaskJob) => (await analyse(input, job)).analysis,
  async groupReport(input: GroupInput, job: TaskJob) {
    const { analysis, scans } = await analyse(input, job);
    return (await reportWithMaps(analysis, scans, job)).report;
  },
  async saveGroup(input: GroupInput & { target: FileSetTarget }, job: TaskJob) {
    const { analysis, scans } = await analyse(input, job);
    return (await writeGroup(analysis, scans, input.target, job)).files;
  },
};
