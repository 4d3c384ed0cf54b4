import type { FitSetup } from '../../contract/results';
import type { Curves } from '../kernels/curves';
import { allocate } from '../kernels/workspace';
import { Status } from '../status';
import { bilinearSummer, FROM_BILINEAR, FROM_PLOT, plotSummer } from './graphical-estimators';
import { GRAPHICAL_FAMILY } from './graphical-family';
import { COUNT, varianceOf, volumeMeasures, volumeOf } from './measures';
import { settingOf, type Method, type Parameter } from './method';

export const CEILING: Parameter = {
  key: 'max',
  title: 'Ceiling',
  description:
    "Estimates above it are dropped. Automatically, twice the high-binding curve's estimate or the voxel's Logan estimate, whichever is larger.",
  unit: '',
  default: 'auto',
  range: { min: 0.001, max: 1e6 },
  choices: ['auto', 'none'],
};
const MAX_VARIANCE: Parameter = {
  key: 'maxVariance',
  title: 'Variance limit',
  description:
    'A voxel is unreliable where its estimates vary more. Automatically, an SD of 30% of their median.',
  unit: '',
  default: 'auto',
  range: { min: 0, max: 1e9 },
  choices: ['auto'],
};
const REPAIR: Parameter = {
  key: 'repair',
  title: 'Repair',
  description:
    "What an unreliable voxel gets: the fit of its 3 × 3 neighbourhood's mean curve, or its Logan estimate.",
  unit: '',
  default: 'neighbours',
  choices: ['neighbours', 'logan', 'none'],
};
export const CEILING_FACTOR = 2;
const MOST_RELATIVE_SD = 0.3;

function medianOfFour(setup: FitSetup) {
  const plotSumsOf = plotSummer(setup, true);
  const { sumsOf, length } = bilinearSummer(setup);
  const [max, maxVariance] = [settingOf(setup, CEILING), settingOf(setup, MAX_VARIANCE)];
  const ownFactor = max === 'auto' ? CEILING_FACTOR : 0;
  const leastCeiling =
    max === 'auto'
      ? CEILING_FACTOR * (setup.highBindingEstimate ?? 0)
      : max === 'none'
        ? Number.MAX_VALUE
        : Number(max);
  const [absoluteLimit, relativeLimit] =
    maxVariance === 'auto' ? [0, MOST_RELATIVE_SD ** 2] : [Number(maxVariance), 0];
  const four = new Float64Array(4);

  return (curves: Curves) => {
    const [plot, sums] = [plotSumsOf(curves), sumsOf(curves)];
    const [median, variance, count, logan] = curves.rows(4);
    const status = allocate(Uint8Array, curves.count);
    for (let v = 0; v < median.length; v++) {
      four[0] = logan[v] = FROM_PLOT.logan(plot, v);
      four[1] = FROM_PLOT.ga1(plot, v);
      four[2] = FROM_BILINEAR.ma1(sums, v) / length;
      four[3] = FROM_PLOT.iv(plot, v);
      const ceiling = ownFactor * logan[v] > leastCeiling ? ownFactor * logan[v] : leastCeiling;
      let [kept, total, squares, lowest, highest] = [0, 0, 0, Infinity, 0];
      for (let at = 0; at < 4; at++) {
        const estimate = four[at];
        if (!(estimate > 0 && estimate <= ceiling)) continue;
        kept++;
        total += estimate;
        squares += estimate * estimate;
        lowest = Math.min(lowest, estimate);
        highest = Math.max(highest, estimate);
      }
      // Of three or four values, the median is the mean of all but the extremes.
      median[v] = kept > 2 ? (total - lowest - highest) / (kept - 2) : total / kept;
      variance[v] = kept > 1 ? Math.max(0, squares - (total * total) / kept) / (kept - 1) : NaN;
      count[v] = kept;
      const steady = variance[v] <= absoluteLimit + relativeLimit * median[v] * median[v];
      // An empty voxel is not noisy, and must not borrow a value from its neighbours.
      status[v] = steady ? Status.fitted : sums.CC[v] ? Status.unreliable : Status.noEstimate;
    }
    return { median, variance, count, logan, status };
  };
}

export const median: Method = {
  ...GRAPHICAL_FAMILY,
  id: 'median',
  title: 'Median of four graphical methods',
  guidance:
    'The first choice with a plasma input: little bias and few outliers, and it flags unreliable voxels.',
  needs: { ...GRAPHICAL_FAMILY.needs, ceiling: true },
  parameters: [CEILING, MAX_VARIANCE, REPAIR],
  measures: (input) => [...volumeMeasures(input), varianceOf(volumeOf(input)), COUNT],
  prepare(setup) {
    const [fit, repair, volume] = [medianOfFour(setup), settingOf(setup, REPAIR), volumeOf(setup.input)];
    return ({ curves, neighbours }) => {
      const { median, variance, count, logan, status } = fit(curves);
      const unreliable: number[] = [];
      for (let v = 0; v < status.length; v++) if (status[v] === Status.unreliable) unreliable.push(v);

      if (repair === 'logan') {
        for (const v of unreliable.filter((voxel) => logan[voxel] > 0))
          [median[v], status[v]] = [logan[v], Status.repaired];
      } else if (repair === 'neighbours' && neighbours && unreliable.length) {
        const refit = fit(neighbours.meanCurves(curves, [3, 3]).select(unreliable));
        unreliable.forEach((v, at) => {
          if (refit.median[at] > 0) median[v] = refit.median[at];
          if (refit.status[at] === Status.fitted) status[v] = Status.repaired;
        });
      }
      // The variance and count stay the voxel's own: they say why it was repaired.
      return { values: { [volume.id]: median, [varianceOf(volume).id]: variance, count }, status };
    };
  },
};
