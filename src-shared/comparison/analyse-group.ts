// A cohort's regional values: by group, between groups, and from one scan of a participant to the next.
import { InputError, type Problem } from '../contract/problem';
import type { Dissimilarity } from '../contract/remedy';
import type { Measure } from '../contract/results';
import { selectRegions } from '../kinetics/regional/region-names';
import { meanAndSd } from '../numerics/statistics';
import { counted, listed } from '../text/format';
import { FEWEST_FOR_OUTLIERS, qualityOf, type ScanQuality } from './cohort-quality';
import { chooseMeasure, doubtsAmong, mismatchesAmong, refuseMismatches, sharedMeasures } from './comparable';
import type { FittedResult } from './fitted-result';
import { compareGroups, variationTest, type GroupComparison, type RegionValues } from './group-comparisons';
import { designOf, groupingOf, type DesignSettings } from './group-design';
import type { Participants } from './participants';
import { procedureOf, type Procedure } from './procedure';
import { leastBaselineOf } from './regional-change';
import { repeatabilityOf, type Repeatability } from './test-retest';

/** A participant's scans come in the order in which they were taken. */
export interface GroupScan {
  participant: string;
  /** What the user knows the scan by. */
  title: string;
  result: FittedResult;
}

export interface GroupSettings extends DesignSettings {
  measureId?: string;
  /** Only these are tested, and counted as tests. */
  regions?: string[];
  equalVariances: boolean;
  allowDifferent: Dissimilarity[];
}

export interface GroupMean {
  count: number;
  mean: number;
  sd: number;
}

/** It is plain data. */
export interface GroupAnalysis {
  measure: Measure;
  /** Those that could have been chosen. */
  measures: Measure[];
  procedure: Procedure;
  settings: GroupSettings;
  /** The control comes first. */
  groups: { name: string; participants: string[] }[];
  scans: (Omit<GroupScan, 'result'> & { group: string } & ScanQuality)[];
  means: { region: string; byGroup: GroupMean[] }[];
  comparisons: GroupComparison[];
  retest: ({ region: string } & Repeatability)[];
  problems: Problem[];
}

const note = (code: string, message: string): Problem => ({ severity: 'note', code, message });

function summaryOf(values: readonly number[]): GroupMean {
  const known = values.filter(Number.isFinite);
  return { count: known.length, ...meanAndSd(known) };
}

/** The fits of the regions' curves, for every region that some scan has. */
function valuesByScan(results: readonly FittedResult[], { id }: Measure): RegionValues[] {
  const regions = new Map<string, RegionValues>();
  results.forEach(({ rows }, at) => {
    for (const { name, values } of rows) {
      const region = regions.get(name) ?? { name, values: results.map(() => NaN) };
      region.values[at] = values[id] ?? NaN;
      regions.set(name, region);
    }
  });
  if (regions.size) return [...regions.values()];
  throw new InputError('The results have no regions.', { remedy: { id: 'fit-with-regions' } });
}

/** `repeats` are the places among the scans of each participant who has several. */
function retestOf(regions: readonly RegionValues[], repeats: readonly number[][], measure: Measure) {
  if (!repeats.length) return [];
  const varies = variationTest(regions);
  return regions
    .filter(({ values }) => varies(values))
    .map(({ name, values }) => {
      const pairs = repeats.map(([test, retest]) => [values[test], values[retest]] as const);
      return { region: name, ...repeatabilityOf(pairs, leastBaselineOf(measure)) };
    });
}

function repeatFindings(scans: readonly GroupScan[], repeats: readonly number[][]): Problem[] {
  if (!repeats.length) return [];
  const [test, retest] = repeats[0].map((at) => scans[at].title);
  const message = `More than one scan was found for ${counted(repeats.length, 'participant')}. Each counts once in a group, with the mean of their scans. Test and retest are the first two, as ${test} and ${retest}.`;
  return [{ ...note('repeated-scans', message), remedy: { id: 'choose-sessions' } }];
}

/** Two people under one name would be averaged, and taken for a test and its retest. */
function identityFindings(scans: readonly GroupScan[], repeats: readonly number[][]): Problem[] {
  const mixed = repeats
    .filter((own) => new Set(own.flatMap((at) => scans[at].result.patientCode ?? [])).size > 1)
    .map(([first]) => scans[first].participant);
  const message = `Scans with different patient IDs count as one person's, by their names: ${listed(mixed)}. Check that they are.`;
  return mixed.length ? [{ severity: 'warning', code: 'different-patient', message }] : [];
}

function gapFindings(regions: readonly RegionValues[]): Problem[] {
  const names = regions.filter(({ values }) => values.some(Number.isNaN)).map(({ name }) => name);
  if (!names.length) return [];
  return [
    note('missing-values', `Some scans have no value in ${listed(names, 6)}. There, the others are used.`),
  ];
}

function outlierFindings(scans: GroupAnalysis['scans']): Problem[] {
  const odd = scans
    .filter(({ outliers }) => outliers.length)
    .map(({ title, outliers }) => `${title} (${outliers.join(', ')})`);
  const problems: Problem[] = [];
  const message = `Look at these scans, which stand out and have not been left out: ${listed(odd)}.`;
  if (odd.length) problems.push({ severity: 'warning', code: 'outliers', message });
  if (scans.length < FEWEST_FOR_OUTLIERS)
    problems.push(
      note('few-scans', `It takes ${FEWEST_FOR_OUTLIERS} scans to tell which stand out from the rest.`),
    );
  return problems;
}

/** Refuses a mixture of tracers or methods unless the settings allow it. It reads no image. */
export function analyseGroup(
  scans: readonly GroupScan[],
  table: Participants,
  settings: GroupSettings,
): GroupAnalysis {
  const results = scans.map(({ result }) => result);
  const titles = scans.map(({ title }) => title);
  const mixtures = refuseMismatches(mismatchesAmong(results, titles), settings.allowDifferent);
  const measure = chooseMeasure(results, settings.measureId);
  const allRegions = valuesByScan(results, measure);
  const byScan = settings.regions?.length ? selectRegions(allRegions, settings.regions) : allRegions;

  const ids = [...new Set(scans.map(({ participant }) => participant))];
  const scansOf = ids.map((id) => [...scans.keys()].filter((at) => scans[at].participant === id));
  const repeats = scansOf.filter((own) => own.length > 1);
  // Scans of one person are not independent, so each person gives one value.
  const byParticipant = byScan.map(({ name, values }) => ({
    name,
    values: scansOf.map((own) => summaryOf(own.map((at) => values[at])).mean),
  }));

  const grouping = groupingOf(ids, table, settings);
  const { design, problems: ofDesign } = designOf(ids, table, grouping, settings);
  const inGroup = <T>(name: string, values: readonly T[]) =>
    values.filter((_, at) => grouping.labels[at] === name);
  const groupOfScan = scans.map(({ participant }) => grouping.labels[ids.indexOf(participant)]);
  const judged = qualityOf(results, byScan, groupOfScan).map((quality, at) => ({
    participant: scans[at].participant,
    title: titles[at],
    group: groupOfScan[at],
    ...quality,
  }));
  return {
    measure,
    measures: sharedMeasures(results),
    procedure: procedureOf(results[0]),
    settings,
    groups: grouping.names.map((name) => ({ name, participants: inGroup(name, ids) })),
    scans: judged,
    means: byParticipant.map(({ name, values }) => ({
      region: name,
      byGroup: grouping.names.map((group) => summaryOf(inGroup(group, values))),
    })),
    comparisons: design ? compareGroups(byParticipant, design, settings.equalVariances) : [],
    retest: retestOf(byScan, repeats, measure),
    problems: [
      ...mixtures,
      ...identityFindings(scans, repeats),
      ...ofDesign,
      ...outlierFindings(judged),
      ...doubtsAmong(results, titles),
      ...repeatFindings(scans, repeats),
      ...gapFindings(byScan),
    ],
  };
}
