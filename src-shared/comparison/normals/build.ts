import { TEMPLATE_GRID } from '../../atlas/atlas';
import { ATLAS_NAMES } from '../../atlas/names';
import type { JobOptions } from '../../contract/job';
import { InputError, type Problem } from '../../contract/problem';
import { sameGrid } from '../../imaging/grid';
import { countVoxels, type VoxelSet } from '../../imaging/voxel-set';
import { counted, listed } from '../../text/format';
import { entityOf, type FittedResult } from '../fitted-result';
import { describeDifference, differencesBetween } from '../procedure';
import { AgeSums, FEWEST_CONTROLS, scoreOf, type AgeModel } from './age-model';
import { cutRegions } from './cut-regions';
import { smoothedInBrain, type NormalDatabase } from './database';
import { normalProcedureOf, TIME_MARGIN_MIN } from './suitability';

/** It hides what is left of the differences between brains after the atlas is fitted. */
const SMOOTHING_MM = 8;
/** A control stands out if this share of its regions lie beyond this z, against the others. */
const OUTLIER = { share: 0.1, z: 3 };

export interface BuildOptions extends JobOptions {
  name: string;
  usesAge: boolean;
  /** The template's voxels that the database covers. */
  brain: VoxelSet;
}

const namesOf = (controls: readonly FittedResult[]) => listed(controls.map(({ name }) => name));

function refuseLacking(
  controls: readonly FittedResult[],
  lacks: (control: FittedResult) => boolean,
  words: (names: string) => string,
): void {
  const lacking = controls.filter(lacks);
  if (lacking.length) throw new InputError(words(namesOf(lacking)));
}

/** One person counted twice would make the controls seem more alike than they are. */
function refuseRepeats(controls: readonly FittedResult[]): void {
  const seen = new Map<string, FittedResult>();
  for (const control of controls) {
    const subject = entityOf(control.name, 'sub');
    const values = control.rows.length ? JSON.stringify(control.rows) : null;
    for (const key of [subject, values].filter((key) => key !== null)) {
      const earlier = seen.get(key);
      if (earlier)
        throw new InputError(
          `${earlier.name} and ${control.name} are of one person. Give one scan of each control.`,
        );
      seen.set(key, control);
    }
  }
}

function refuseUnfitControls(controls: readonly FittedResult[], usesAge: boolean): void {
  if (controls.length < FEWEST_CONTROLS)
    throw new InputError(
      `A normal database needs at least ${FEWEST_CONTROLS} controls, and this has ${controls.length}.`,
    );
  refuseLacking(
    controls,
    ({ protocol }) => !protocol,
    (names) => `Nothing says how ${names} was fitted. Fit the scan again.`,
  );
  refuseLacking(
    controls,
    ({ tracer }) => !tracer,
    (names) => `The tracer of ${names} is not known. Give it, and fit again.`,
  );
  if (usesAge)
    refuseLacking(
      controls,
      ({ ageYears }) => ageYears === null,
      (names) => `The age of ${names} is not known. Give it, or build the database without age.`,
    );
  refuseRepeats(controls);
  const [first, ...others] = controls;
  for (const other of others) {
    const differences = differencesBetween(normalProcedureOf(first), normalProcedureOf(other));
    if (differences.length)
      throw new InputError(
        `${first.name} and ${other.name} differ in ${listed(differences.map(describeDifference))}. All controls must be fitted alike.`,
      );
  }
}

/** In whole numbers, which give nobody's exact value away. */
function spanOf(values: readonly (number | null)[]): [number, number] | null {
  const known = values.filter((value) => value !== null);
  return known.length ? [Math.floor(Math.min(...known)), Math.ceil(Math.max(...known))] : null;
}

interface RegionalValues {
  values: number[];
  age: number;
}

function regionalModel(controls: readonly RegionalValues[]): AgeModel {
  const sums = new AgeSums(controls[0].values.length);
  for (const { values, age } of controls) sums.add(values, age);
  return sums.model();
}

function standsOut(control: RegionalValues, all: readonly RegionalValues[]): boolean {
  const ofOthers = regionalModel(all.filter((other) => other !== control));
  const scores = control.values
    .map((value, at) => scoreOf(ofOthers, at, value, control.age).z)
    .filter(Number.isFinite);
  return scores.filter((z) => Math.abs(z) > OUTLIER.z).length > OUTLIER.share * scores.length;
}

function controlFindings(controls: readonly FittedResult[], regional: readonly RegionalValues[]): Problem[] {
  const outliers = controls.filter((_, at) => standsOut(regional[at], regional));
  const doubtful = controls.filter(({ registrations }) =>
    registrations.some(({ verdict }) => verdict !== 'good'),
  );
  const [earliest, latest] = spanOf(controls.map(({ endMin }) => endMin)) ?? [0, 0];
  const messages = [
    outliers.length > 0 &&
      `Unlike the other controls in many regions: ${namesOf(outliers)}. Such a scan widens the normal range, and hides disease.`,
    doubtful.length > 0 && `A registration is doubtful in ${namesOf(doubtful)}.`,
    latest - earliest > 2 * TIME_MARGIN_MIN.warn &&
      `The controls' scans end from ${earliest} to ${latest} min after injection, which widens the normal range.`,
  ];
  return messages
    .filter((message) => message !== false)
    .map((message) => ({ severity: 'warning', code: 'normals-controls', message }));
}

/** It reads one map at a time. The `problems` name scans, so they are for the user and not for the file. */
export async function buildNormalDatabase(
  controls: readonly FittedResult[],
  { name, usesAge, brain, signal, onProgress }: BuildOptions,
): Promise<{ database: NormalDatabase; problems: Problem[] }> {
  refuseUnfitControls(controls, usesAge);
  const [{ methodId, measures }] = controls;
  const [measure] = measures;
  const ageOf = ({ ageYears }: FittedResult) => (usesAge ? ageYears! : 0);

  const sums = new AgeSums(countVoxels(brain));
  for (const [done, control] of controls.entries()) {
    signal?.throwIfAborted();
    onProgress?.(`Adding ${counted(controls.length, 'control')}`, done / controls.length);
    const map = await control.readTemplateMap(measure.id, { signal });
    if (!map || !sameGrid(map.grid, TEMPLATE_GRID))
      throw new InputError(`${control.name} has no ${measure.id} map in template space.`, {
        code: 'no-template-map',
        remedy: { id: 'fit-with-atlas' },
      });
    sums.add(smoothedInBrain(map, brain, SMOOTHING_MM), ageOf(control));
  }

  // A name that a user typed may tell of the patient, and need not mean the same region in two scans.
  const regionNames = ATLAS_NAMES.map((region) => region.name);
  const regional: RegionalValues[] = [];
  for (const control of controls) {
    const outlines = await control.readRegions();
    const cut = outlines ? cutRegions(outlines) : [];
    const whole = control.rows.filter((row) => !cut.includes(row.name));
    const byName = new Map(whole.map((row) => [row.name, row.values[measure.id]]));
    regional.push({ values: regionNames.map((region) => byName.get(region) ?? NaN), age: ageOf(control) });
  }
  const description = {
    name,
    controlCount: controls.length,
    ageYears: usesAge ? spanOf(controls.map(ageOf)) : null,
    endMin: spanOf(controls.map(({ endMin }) => endMin)),
    methodId,
    measure,
    procedure: normalProcedureOf(controls[0]),
    smoothingMm: SMOOTHING_MM,
  };
  return {
    database: { description, regionNames, regions: regionalModel(regional), brain, voxels: sums.model() },
    problems: controlFindings(controls, regional),
  };
}
