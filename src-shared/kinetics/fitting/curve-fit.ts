import type { CurveFit, CurveReview, FitSetup } from '../../contract/results';
import { wholeGrid } from '../../imaging/voxel-set';
import { withBlood, withoutBlood } from './blood-volume';
import { prepareEstimator } from './estimator';
import { graphicalPlot } from './graphical-plot';
import { Curves } from '../kernels/curves';
import { Neighbourhood } from '../kernels/neighbourhood';
import { scoped } from '../../numerics/simd/workspace';
import { methodById } from '../methods/registry';
import { Status } from './status';

interface NamedCurve {
  name: string;
  values: number[];
}

/** Curves fitted at a time, which bounds the memory however many there are. */
const BATCH_LENGTH = 4096;

/**
 * Regional fits, by the code that fits voxels but without neighbours. Each curve has a value per frame of
 * `setup`. Each fit has the estimates by measure id, NaN where there is none, and a `Status`.
 */
export function fitCurves(setup: FitSetup, methodId: string, curves: readonly NamedCurve[]): CurveFit[] {
  const { measures, fit } = prepareEstimator(setup, methodId);
  const unfitted = Object.fromEntries(measures.map(({ id }) => [id, NaN]));
  const fits: CurveFit[] = curves.map(({ name }) => ({
    name,
    methodId,
    estimates: { ...unfitted },
    status: Status.nonFinite,
  }));
  const finite = [...curves.keys()].filter((index) => curves[index].values.every(Number.isFinite));
  for (let start = 0; start < finite.length; start += BATCH_LENGTH) {
    const indices = finite.slice(start, start + BATCH_LENGTH);
    scoped(() => {
      const batch = Curves.of(
        indices.map((index) => curves[index].values),
        setup.frames.midMin.length,
      );
      const { values, status } = fit({ curves: batch, neighbours: null });
      indices.forEach((index, at) => {
        fits[index].status = status[at];
        measures.forEach(({ id }, row) => (fits[index].estimates[id] = values[row][at]));
      });
    });
  }
  return fits;
}

/** One curve's estimates by measure id. */
export const estimatesOf = (setup: FitSetup, methodId: string, values: number[]) =>
  fitCurves(setup, methodId, [{ name: '', values }])[0].estimates;

/**
 * Fits finite curves that fill a rectangle of square pixels, row by row, as a slice's voxels are fitted.
 * Gives each method's main measure. `frames` holds one image per frame.
 */
export function fitImage(
  setup: FitSetup,
  methodIds: readonly string[],
  frames: readonly Float32Array[],
  { width, pixelMm }: { width: number; pixelMm: number },
): Float32Array[] {
  const count = frames[0].length;
  const rows = wholeGrid({ size: [width, count / width, 1] });
  const neighbours = new Neighbourhood(rows, width, [pixelMm, pixelMm]);
  const estimators = methodIds.map((id) => prepareEstimator(setup, id));
  return scoped(() => {
    const curves = new Curves(count, frames.length);
    frames.forEach((image, frame) => curves.frame(frame).set(image));
    return estimators.map(({ fit }) => scoped(() => fit({ curves, neighbours }).values[0].slice()));
  });
}

/**
 * A fit with its model curve and graphical plot. For a voxel of a map, pass the map's values as `known`:
 * a spatial method's estimates depend on neighbours that one curve does not have.
 */
export function reviewCurve(
  setup: FitSetup,
  methodId: string,
  curve: NamedCurve,
  known?: Pick<CurveFit, 'estimates' | 'status'>,
): CurveReview {
  const fit = { ...fitCurves(setup, methodId, [curve])[0], ...known };
  const method = methodById(methodId);
  const estimated = Number.isFinite(fit.estimates[method.measures(setup.input)[0].id]);
  const tissue = withoutBlood(setup, method, curve.values);
  return {
    ...fit,
    measured: curve.values,
    model: estimated ? withBlood(setup, method, method.model(setup, tissue, fit.estimates)) : null,
    graphical: graphicalPlot(setup, tissue, method.plot),
  };
}
