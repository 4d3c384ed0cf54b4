import type { FitSetup } from '../../contract/results';
import type { Curves } from '../kernels/curves';
import { allocate } from '../../numerics/simd/workspace';
import { Status } from '../fitting/status';
import { prepareInputSums, FROM_BILINEAR, FROM_PLOT, preparePlotSums } from './graphical-estimators';
import { GRAPHICAL_FAMILY } from './graphical-family';
import { COUNT, varianceOf, distributionMeasures, distributionVolumeOf } from './measures';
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

/** A limit has a fixed part, and a part that is a factor times a value of the voxel's own. */
interface Limit {
  fixed: number;
  factor: number;
}

function limitsOf(setup: FitSetup): { ceiling: Limit; spread: Limit } {
  const max = settingOf(setup, CEILING);
  const maxVariance = settingOf(setup, MAX_VARIANCE);
  const automatic = { fixed: CEILING_FACTOR * (setup.highBindingEstimate ?? 0), factor: CEILING_FACTOR };
  return {
    ceiling:
      max === 'auto' ? automatic : { fixed: max === 'none' ? Number.MAX_VALUE : Number(max), factor: 0 },
    spread:
      maxVariance === 'auto'
        ? { fixed: 0, factor: MOST_RELATIVE_SD ** 2 }
        : { fixed: Number(maxVariance), factor: 0 },
  };
}

/** `four` are adjacent rows of estimates, Logan's first. Gives each voxel's median, variance, count and status. */
function combine(curves: Curves, four: Float64Array[], ceiling: Limit, spread: Limit) {
  const [logan] = four;
  const [median, variance, count] = curves.rows(3);
  const status = allocate(Uint8Array, curves.count);
  const all = new Float64Array(logan.buffer, logan.byteOffset, 4 * curves.stride);
  for (let v = 0; v < median.length; v++) {
    const own = ceiling.factor * logan[v];
    const limit = own > ceiling.fixed ? own : ceiling.fixed;
    let kept = 0;
    let total = 0;
    let squares = 0;
    let lowest = Infinity;
    let highest = 0;
    for (let at = v; at < all.length; at += curves.stride) {
      const estimate = all[at];
      if (!(estimate > 0 && estimate <= limit)) continue;
      kept++;
      total += estimate;
      squares += estimate * estimate;
      // Written without a branch, since which is larger is a matter of chance.
      lowest = kept > 1 ? (lowest + estimate - Math.abs(lowest - estimate)) / 2 : estimate;
      highest = (highest + estimate + Math.abs(highest - estimate)) / 2;
    }
    // Of three or four values, the median is the mean of all but the extremes.
    median[v] = kept > 2 ? (total - lowest - highest) / (kept - 2) : total / kept;
    variance[v] = Math.abs(kept * squares - total * total) / (kept * (kept - 1));
    count[v] = kept;
    const steady = variance[v] <= spread.fixed + spread.factor * median[v] * median[v];
    status[v] = steady ? Status.fitted : Status.unreliable;
  }
  return { median, variance, count, logan, status };
}

function medianOfFour(setup: FitSetup) {
  const plotSumsOf = preparePlotSums(setup, true);
  const { sumsOf, length } = prepareInputSums(setup, false);
  const { ceiling, spread } = limitsOf(setup);
  return (curves: Curves) => {
    const plot = plotSumsOf(curves);
    const sums = sumsOf(curves);
    const four = curves.rows(4);
    FROM_PLOT.logan(plot, four[0]);
    FROM_PLOT.ga1(plot, four[1]);
    FROM_PLOT.iv(plot, four[2]);
    FROM_BILINEAR.ma1(sums, 1 / length, four[3]);
    return { ...combine(curves, four, ceiling, spread), squares: sums.II };
  };
}

/** `V = median(logan, ga1, iv, ma1)`, of those estimates that are positive and not above the ceiling. */
export const median: Method = {
  ...GRAPHICAL_FAMILY,
  id: 'median',
  title: 'Median of four graphical methods',
  guidance:
    'The first choice with a plasma input: few outliers. Without denoising, it reads low on slow tracers.',
  needs: { ...GRAPHICAL_FAMILY.needs, ceiling: true },
  parameters: [CEILING, MAX_VARIANCE, REPAIR],
  hasInstrument: true,
  measures: (input) => [...distributionMeasures(input), varianceOf(distributionVolumeOf(input)), COUNT],
  prepare(setup) {
    const fit = medianOfFour(setup);
    const repair = settingOf(setup, REPAIR);
    const volume = distributionVolumeOf(setup.input);
    return ({ curves, neighbours }) => {
      const { median, variance, count, logan, status, squares } = fit(curves);
      const unreliable: number[] = [];
      for (let v = status.indexOf(Status.unreliable); v >= 0; v = status.indexOf(Status.unreliable, v + 1)) {
        // An empty voxel is not noisy, and must not borrow a value from its neighbours.
        if (squares[v]) unreliable.push(v);
      }

      if (repair === 'logan') {
        for (const v of unreliable.filter((voxel) => logan[voxel] > 0)) {
          median[v] = logan[v];
          status[v] = Status.repaired;
        }
      } else if (repair === 'neighbours' && neighbours && unreliable.length) {
        const refit = fit(neighbours.meanCurves(curves, [3, 3]).select(unreliable));
        unreliable.forEach((v, at) => {
          // A neighbourhood that is unreliable too is no better than the voxel's own value.
          if (refit.status[at] !== Status.fitted) return;
          median[v] = refit.median[at];
          status[v] = Status.repaired;
        });
      }
      // The variance and count stay the voxel's own: they say why it was repaired.
      return { values: { [volume.id]: median, [varianceOf(volume).id]: variance, count }, status };
    };
  },
};
