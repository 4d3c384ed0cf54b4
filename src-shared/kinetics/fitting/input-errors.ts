// Noise in the input curve moves every voxel at once, so no single fit shows it. It has as many dimensions as the
// curve has samples, but nearly all of its effect on an estimate lies in a few, which are found on typical curves.
import type { CurveFit, FitSetup, Plan } from '../../contract/results';
import { plusScaled, principalShapes, scaled } from '../../numerics/vectors';
import { methodById } from '../methods/registry';
import { failureOf } from '../planning/feasibility';
import { plasmaChange } from '../plasma/sample-errors';
import { LEAST_FRAMES_FOR_NOISE, noiseMeter } from '../regional/curve-noise';
import { fitCurves } from './curve-fit';

const DIRECTIONS = 3;
/** The frames of a longer scan are taken in groups, which keeps the work linear. */
const MOST_REFERENCE_ERRORS = 48;

/** The input's independent errors, each as its change at one standard deviation. */
function independentErrors(setup: FitSetup): number[][] {
  const { input, plasma, plasmaErrors = [], reference } = setup;
  if (input === 'plasma') return plasmaErrors.map((error) => plasmaChange(plasma!, error));
  if (!reference || reference.length < LEAST_FRAMES_FOR_NOISE) return [];
  const { sds } = noiseMeter(setup)(reference);
  const size = Math.ceil(sds.length / MOST_REFERENCE_ERRORS);
  return Array.from({ length: Math.ceil(sds.length / size) }, (_, group) =>
    sds.map((sd, frame) => (Math.floor(frame / size) === group ? sd / Math.sqrt(size) : 0)),
  );
}

function withInputChanged(setup: FitSetup, change: number[]): FitSetup {
  const { input, plasma, reference } = setup;
  if (input === 'reference') return { ...setup, reference: plusScaled(reference!, 1, change) };
  return { ...setup, plasma: { ...plasma!, values: plusScaled(plasma!.values, 1, change) } };
}

/** Each curve's estimates by measure id. A noisy copy of the input may allow no fit at all, and then they are empty. */
export function refit(setup: FitSetup, methodId: string, curves: number[][]): CurveFit['estimates'][] {
  const unnamed = curves.map((values) => ({ name: '', values }));
  let fits: CurveFit[] = [];
  failureOf(() => {
    fits = fitCurves(setup, methodId, unnamed);
  });
  return curves.map((_, at) => fits[at]?.estimates ?? {});
}

function mainEstimates(setup: FitSetup, methodId: string, curves: number[][]): number[] {
  const [{ id }] = methodById(methodId).measures(setup.input);
  return refit(setup, methodId, curves).map((estimates) => estimates[id] ?? NaN);
}

/** Setups whose input is off by one standard deviation. The squares of their effects add up to its variance. */
export function withInputErrors(setup: FitSetup, methodId: string, typicalCurves: number[][]): FitSetup[] {
  const errors = independentErrors(setup);
  const asItIs = mainEstimates(setup, methodId, typicalCurves);
  const changed = errors.map((error) =>
    mainEstimates(withInputChanged(setup, error), methodId, typicalCurves),
  );
  const responses = asItIs
    .map((estimate, curve) => changed.map((estimates) => estimates[curve] - estimate))
    .filter((response) => response.every(Number.isFinite) && response.some(Boolean));
  if (!responses.length) return [];
  const ones = errors.map(() => 1);
  return principalShapes(ones, responses)
    .slice(0, DIRECTIONS)
    .map(({ shape }) => {
      const change = errors.reduce(
        (total, error, at) => plusScaled(total, shape[at], error),
        scaled(errors[0], 0),
      );
      return withInputChanged(setup, change);
    });
}

/** With k2′ one standard error lower and higher, where it was estimated from the scan. */
export function withOtherK2refs({ setup, choices }: Pick<Plan, 'setup' | 'choices'>): FitSetup[] {
  const choice = choices.find(({ key }) => key === 'k2ref');
  if (!choice?.standardError) return [];
  const relativeError = choice.standardError / Number(choice.value);
  return [-relativeError, relativeError].map((change) => ({
    ...setup,
    k2refPerMin: setup.k2refPerMin && setup.k2refPerMin * Math.exp(change),
    sharedK2refPerMin: setup.sharedK2refPerMin && setup.sharedK2refPerMin * Math.exp(change),
  }));
}
