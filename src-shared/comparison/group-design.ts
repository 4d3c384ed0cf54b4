// From the table of participants to who is compared with whom, and what is allowed for.
import { InputError, type Problem } from '../contract/problem';
import { listed } from '../text/format';
import { isEstimable, type Design } from './linear-model';
import { asCategories, asNumbers, cellsFor, findColumn, type Participants } from './participants';
import { inNaturalOrder } from './scan-order';

/** With fewer, a group's variance is so uncertain that no test keeps its stated rate of false findings. */
export const FEWEST_IN_GROUP = 3;
/** The one group of a cohort that has none. */
export const EVERYONE = 'all';

const USUAL_CONTROL = /^(controls?|ctrl?|ctl|con|hc|hv|nc|cn|healthy.*|normals?|placebo)$/i;

export interface DesignSettings {
  /** The column that holds the groups: `group` where there is one, unless this is null. */
  by?: string | null;
  /** The group that the others are compared with. */
  control?: string;
  covariates: string[];
}

export interface Grouping {
  /** The control comes first. */
  names: string[];
  /** For each participant. Empty for one without a group. */
  labels: string[];
}

export interface GroupDesign extends Design {
  /** The groups that are compared, the control first. */
  names: string[];
  /** For each row, its place among all participants. */
  members: number[];
}

const warning = (code: string, message: string): Problem => ({ severity: 'warning', code, message });

export function groupingOf(
  ids: readonly string[],
  table: Participants,
  { by, control }: DesignSettings,
): Grouping {
  const column = by === undefined ? findColumn(table, 'group')?.name : by;
  const labels = column ? asCategories(cellsFor(table, column, ids)) : ids.map(() => EVERYONE);
  const names = [...new Set(labels)].filter(Boolean).sort(inNaturalOrder);
  if (!names.length) {
    throw new InputError(
      `None of ${listed(ids, 4)} has a value under "${column}" in the table of participants, which lists ${listed(table.ids, 4)}.`,
    );
  }
  const first = control
    ? names.find((name) => name.toLowerCase() === control.toLowerCase())
    : (names.find((name) => USUAL_CONTROL.test(name)) ?? names[0]);
  if (!first) throw new InputError(`There is no group "${control}". The groups are ${listed(names)}.`);
  return { names: [first, ...names.filter((name) => name !== first)], labels };
}

/** A number as it is, and a category as a column of 0 and 1 for each but its first. */
function columnsOf(name: string, cells: readonly string[]): number[][] {
  const numbers = asNumbers(name, cells);
  const categories = asCategories(cells);
  const levels = [...new Set<number | string>(numbers ?? categories)];
  if (levels.length < 2)
    throw new InputError(
      `The covariate "${name}" is ${cells[0]} for everyone who is compared. Leave it out.`,
    );
  return numbers ? [numbers] : levels.slice(1).map((level) => categories.map((own) => Number(own === level)));
}

function withCovariates(design: GroupDesign, covariates: ReadonlyMap<string, string[]>): GroupDesign {
  let grown = design;
  for (const [name, cells] of covariates) {
    const own = design.members.map((at) => cells[at]);
    grown = { ...grown, covariates: [...grown.covariates, ...columnsOf(name, own)] };
    if (isEstimable(grown)) continue;
    const termCount = grown.groupCount + grown.covariates.length;
    throw new InputError(
      own.length <= termCount
        ? `With the covariate "${name}", the model has ${termCount} terms for only ${own.length} participants. Leave it out.`
        : `The covariate "${name}" follows from the groups and the other covariates, so its effect cannot be told from theirs. Leave it out.`,
    );
  }
  return grown;
}

/** The design is null where there is nothing to compare. That is refused if the settings ask for a comparison. */
export function designOf(
  ids: readonly string[],
  table: Participants,
  { names: allNames, labels }: Grouping,
  settings: DesignSettings,
): { design: GroupDesign | null; problems: Problem[] } {
  const problems: Problem[] = [];
  const ungrouped = ids.filter((_, at) => !labels[at]);
  if (ungrouped.length)
    problems.push(warning('no-group', `Left out, for want of a group: ${listed(ungrouped)}.`));

  const covariates = new Map(settings.covariates.map((name) => [name, cellsFor(table, name, ids)]));
  for (const [name, cells] of covariates) {
    const lacking = ids.filter((_, at) => labels[at] && !cells[at]);
    const message = `Left out of the comparisons, for want of "${name}": ${listed(lacking)}.`;
    if (lacking.length) problems.push(warning('no-covariate', message));
  }
  const complete = [...ids.keys()].filter((at) => [...covariates.values()].every((cells) => cells[at]));
  const sizeOf = (name: string) => complete.filter((at) => labels[at] === name).length;
  const names = allNames.filter((name) => sizeOf(name) >= FEWEST_IN_GROUP);
  const sizes = (some: string[]) => listed(some.map((name) => `${name} has ${sizeOf(name)}`));
  const rule = `A group needs ${FEWEST_IN_GROUP} participants${covariates.size ? ' with every covariate' : ''} to be compared`;

  if (names.length < 2 || names[0] !== allNames[0]) {
    const cause =
      allNames.length < 2
        ? 'There is only one group, so nothing can be compared.'
        : `${rule}: ${sizes(allNames)}.`;
    if (settings.control || covariates.size) throw new InputError(cause, { code: 'nothing-to-compare' });
    return {
      design: null,
      problems: allNames.length < 2 ? problems : [...problems, warning('small-group', cause)],
    };
  }
  const small = allNames.filter((name) => !names.includes(name));
  if (small.length) problems.push(warning('small-group', `${rule}: ${sizes(small)}.`));
  const members = complete.filter((at) => names.includes(labels[at]));
  const groups = members.map((at) => names.indexOf(labels[at]));
  return {
    design: withCovariates({ names, members, groups, groupCount: names.length, covariates: [] }, covariates),
    problems,
  };
}
