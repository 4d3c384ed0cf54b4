import type { GroupAnalysis, GroupScan } from '#shared/comparison/analyse-group';
import { sharedScale } from '#shared/comparison/change-maps';
import { groupMaps } from '#shared/comparison/group-maps';
import { groupCells } from '#shared/comparison/group-tables';
import type { JobOptions } from '#shared/contract/job';
import type { Problem } from '#shared/contract/problem';
import type { Volume } from '#shared/imaging/grid';
import { listed } from '#shared/text/format';
import { formatTable } from '#shared/text/tables';
import { compressedNifti } from '#main/formats/nifti/write';
import { inTemplateName, MNI_152_CODE } from '../outputs/template-maps';
import { writeFileSet, type AddFile, type FileSetTarget } from './file-set';
import { groupReport } from './group-report';
import { mapRow } from './report-parts';

export const GROUP_DESCRIPTION = 'group.json';

/** Of the template's 2 mm grid: from the cerebellum, through the striatum, to above the ventricles. */
const SHOWN_SLICES = [22, 32, 40, 48, 58];
/** The report holds this many groups' maps, so that a column with a value for each person cannot fill the memory. */
const MOST_SHOWN_GROUPS = 6;
const LONGEST_LABEL = 40;

interface GroupPictures {
  name: string;
  mean: Volume;
  sd: Volume;
}

/** A BIDS label has only letters and digits. Where that would make two groups one, each gets its number too. */
function fileLabels(names: readonly string[]): string[] {
  const labels = names.map((name) => name.replace(/[^A-Za-z\d]/g, '').slice(0, LONGEST_LABEL));
  const areDistinct =
    labels.every(Boolean) && new Set(labels.map((label) => label.toLowerCase())).size === names.length;
  return areDistinct ? labels : labels.map((label, at) => `${at + 1}x${label}`);
}

function pictureRows({ measure, means }: GroupAnalysis, groups: readonly GroupPictures[]) {
  return (['mean', 'sd'] as const).flatMap((statistic) => {
    const shown = groups.filter((group) => group[statistic].values.some(Number.isFinite));
    const regional =
      statistic === 'mean' ? means.flatMap(({ byGroup }) => byGroup.map(({ mean }) => mean)) : [];
    const scale = sharedScale(
      shown.map((group) => group[statistic]),
      regional,
    );
    const title = statistic === 'mean' ? 'Mean' : 'SD';
    return shown.map((group) =>
      mapRow(`${title} of ${group.name}`, { volume: group[statistic], measure, scale }, SHOWN_SLICES),
    );
  });
}

function unplacedFindings(unplaced: readonly string[], areAll: boolean): Problem[] {
  if (!unplaced.length) return [];
  const message = areAll
    ? 'There are no maps in template space, which need a map of each scan and the atlas laid over it.'
    : `The maps leave out ${listed(unplaced)}, for want of a map with the atlas laid over it.`;
  return [
    {
      severity: areAll ? 'note' : 'warning',
      code: 'no-template-maps',
      message,
      remedy: { id: 'fit-with-atlas' },
    },
  ];
}

/** Averages each group's maps, and hands them to `add`. Gives the report, and the findings with those about the maps. */
export async function reportWithMaps(
  analysis: GroupAnalysis,
  scans: readonly GroupScan[],
  job: JobOptions,
  add?: AddFile,
) {
  const { groups, measure } = analysis;
  const labels = fileLabels(groups.map(({ name }) => name));
  const pictures: GroupPictures[] = [];
  const unplaced: string[] = [];
  for (const [at, group] of groups.entries()) {
    const { maps, unplaced: own } = await groupMaps(group, scans, measure, job);
    unplaced.push(...own);
    if (!maps) continue;
    if (pictures.length < MOST_SHOWN_GROUPS)
      pictures.push({ name: group.name, mean: maps.mean, sd: maps.sd });
    for (const [statistic, map] of Object.entries(maps)) {
      const name = `${inTemplateName(`group-${labels[at]}`)}_meas-${measure.id}_stat-${statistic}_mimap.nii.gz`;
      await add?.(name, await compressedNifti({ ...map, sformCode: MNI_152_CODE }));
    }
  }
  const problems = [...analysis.problems, ...unplacedFindings(unplaced, !pictures.length)];
  return { report: groupReport({ ...analysis, problems }, pictureRows(analysis, pictures)), problems };
}

/** Tables, maps and the report. Gives their paths, and all findings. */
export async function writeGroup(
  analysis: GroupAnalysis,
  scans: readonly GroupScan[],
  target: FileSetTarget,
  job: JobOptions,
) {
  const { measure, procedure, settings, groups } = analysis;
  let { problems } = analysis;
  const files = await writeFileSet(target, GROUP_DESCRIPTION, async (add) => {
    for (const [ending, cells] of groupCells(analysis)) await add(`group_${ending}.tsv`, formatTable(cells));
    const mapped = await reportWithMaps(analysis, scans, job, add);
    problems = mapped.problems;
    await add('group_report.html', mapped.report);
    return {
      Measure: measure.id,
      Units: measure.unit,
      Procedure: procedure,
      Groups: groups.map(({ name, participants }) => ({ Name: name, Participants: participants })),
      Covariates: settings.covariates,
      EqualVariances: settings.equalVariances,
      Problems: problems,
    };
  });
  return { files, problems };
}
