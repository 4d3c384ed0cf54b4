// How z-scores appear among a result's maps and in its table.
import type { Measure, MethodMaps, Plan } from '../../contract/results';
import type { Range } from '../../display/fusion';
import { measuresOf } from '../../kinetics/fitting/estimator';
import type { Cell } from '../../text/tables';

export const zScoreOf = ({ id }: Measure): Measure => ({
  id: `${id}z`,
  title: `z-score of ${id} against healthy controls`,
  unit: '',
});

export const isZScore = (measureId: string) => /[A-Za-z]z$/.test(measureId);

/** White at 0, and the same for every patient. */
export const Z_DISPLAY: { colourMap: string; range: Range } = { colourMap: 'difference', range: [-4, 4] };

/** A method's maps, in their order: its estimates, and then any z-scores. */
export function mappedMeasures({ setup, normals }: Plan, methodId: string): Measure[] {
  const measures = measuresOf(setup, methodId);
  return normals?.methodId === methodId ? [...measures, zScoreOf(measures[0])] : measures;
}

export const zMapAmong = (results: readonly MethodMaps[]) =>
  results.flatMap(({ maps }) => maps).find(({ measure }) => isZScore(measure.id))?.volume;

/** Adds to a method's regional table what is expected of a healthy person of the patient's age, and the z-score. */
export function withZScores([headings, ...rows]: Cell[][], plan: Plan, methodId: string): Cell[][] {
  if (plan.normals?.methodId !== methodId) return [headings, ...rows];
  const [measure] = measuresOf(plan.setup, methodId);
  const scores = new Map(plan.normals.regions.map((score) => [score.name, score]));
  return [
    [...headings, 'normal_mean', 'normal_sd', zScoreOf(measure).id],
    ...rows.map((row) => {
      const score = scores.get(String(row[0]));
      return [...row, score?.expected ?? null, score?.sd ?? null, score?.z ?? null];
    }),
  ];
}
