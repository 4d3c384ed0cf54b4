import type { FitSetup } from '../../contract/results';
import { integrate } from '../../acquisition/frames';
import { lateStartMin } from '../../acquisition/late-uptake';
import { frameAverages, integralsAt } from '../models/sampled-curve';
import { firstFrameFrom, fitWindow, trappedTstarMin } from '../fitting/setup';
import { plusScaled, ratiosWherePositive, scaled, shares, sum, weightedDot } from '../../numerics/vectors';
import { CITATIONS } from './citations';
import { influx, patlakIntercept, SUV, SUVR } from './measures';
import type { Method } from './method';

function uptakeFromMin({ tstarGiven, tstarMin, staticScan, frames }: FitSetup): number {
  if (tstarGiven) return tstarMin;
  return staticScan ? 0 : lateStartMin(frames);
}

const uptakeWeights = (setup: FitSetup) =>
  fitWindow({ ...setup, weights: 'duration' }, 'duration', 0, uptakeFromMin(setup)).weights;

const windowStartMin = (setup: FitSetup) =>
  setup.frames.startMin[firstFrameFrom(setup, uptakeFromMin(setup))];

const inWindow = (setup: FitSetup, curve: number[]) =>
  curve.map((value, i) => (i < firstFrameFrom(setup, uptakeFromMin(setup)) ? NaN : value));

/** `SUVR = Σ Δ·C / Σ Δ·R`, over the frames of the window. */
export const suvr: Method = {
  id: 'suvr',
  title: 'Uptake ratio',
  guidance:
    'The ratio to the reference, over a static scan or the last third of a dynamic one. It is not DVR.',
  citation: CITATIONS.innis2007,
  inputs: ['reference'],
  needs: { tstar: 'if-given', integral: [] },
  parameters: [],
  defaultWeights: 'duration',
  hasFixedWeights: true,
  windowStartMin,
  measures: () => [SUVR],
  model: (setup, _, { SUVR: ratio }) => inWindow(setup, scaled(setup.reference!, ratio)),
  prepare(setup) {
    const weights = uptakeWeights(setup);
    const ratio = scaled(weights, 1 / sum(weights.map((weight, i) => weight * setup.reference![i])));
    return ({ curves }) => ({ values: { SUVR: curves.project([ratio])[0] } });
  },
};

/** `SUV = (Σ Δ·C / Σ Δ) · weight / dose`, over the frames of the window. */
export const suv: Method = {
  id: 'suv',
  title: 'Standardised uptake value',
  guidance: 'Uptake over the injected dose per body weight, in the window of SUVR. It needs no reference.',
  citation: CITATIONS.boellaard2015,
  inputs: ['reference', 'plasma'],
  needs: { tstar: 'if-given', integral: [], dose: true },
  parameters: [],
  defaultWeights: 'duration',
  hasFixedWeights: true,
  windowStartMin,
  plot: () => null,
  measures: () => [SUV],
  model: (setup, curve, { SUV: value }) =>
    inWindow(
      setup,
      curve.map(() => value / setup.suvFactor!),
    ),
  prepare(setup) {
    const weights = scaled(shares(uptakeWeights(setup)), setup.suvFactor!);
    return ({ curves }) => ({ values: { SUV: curves.project([weights])[0] } });
  },
};

/** The input's frame values and its integral, of which Patlak's plot is made. */
function patlakInput({ input, frames, plasma, reference }: FitSetup) {
  return input === 'plasma'
    ? { level: frameAverages(plasma!, frames), area: integralsAt(plasma!, frames.midMin) }
    : { level: reference!, area: integrate(frames, reference!) };
}

const patlakWindow = (setup: FitSetup) => fitWindow(setup, 'uniform', 2, trappedTstarMin(setup));

/** `C/P = Ki·∫P/P + V0`, from t*. With a reference input, R stands for P. */
export const patlak: Method = {
  id: 'patlak',
  title: 'Patlak plot',
  guidance: 'For tracers that are trapped, such as FDG and FDOPA; meaningless for reversible binding.',
  citation: CITATIONS.patlak1985,
  inputs: ['plasma', 'reference'],
  needs: { tstar: 'required', integral: ['reference'] },
  parameters: [],
  defaultWeights: 'uniform',
  forTrappedTracers: true,
  measures: (input) => [influx(input), patlakIntercept(input)],
  plot(setup, curve) {
    const { level, area } = patlakInput(setup);
    const symbol = setup.input === 'plasma' ? 'P' : 'R';
    return {
      title: 'Patlak plot',
      xLabel: `∫${symbol} / ${symbol} (min)`,
      yLabel: `C / ${symbol}`,
      x: ratiosWherePositive(area, level),
      y: ratiosWherePositive(curve, level),
      firstFrame: firstFrameFrom(setup, trappedTstarMin(setup)),
    };
  },
  model(setup, _, { Ki, V0 }) {
    const { level, area } = patlakInput(setup);
    const { first } = patlakWindow(setup);
    return plusScaled(scaled(area, Ki), V0, level).map((value, i) => (i < first ? NaN : value));
  },
  prepare(setup) {
    // Only C/P varies from voxel to voxel, so the slope and the intercept are fixed sums of C.
    const { weights } = patlakWindow(setup);
    const { level, area } = patlakInput(setup);
    const x = area.map((value, i) => (weights[i] ? value / level[i] : 0));
    const meanX = sum(x.map((value, i) => value * weights[i])) / sum(weights);
    const centred = x.map((value) => value - meanX);
    const perLevel = weights.map((weight, i) => weight && weight / level[i]);
    const slope = perLevel.map((weight, i) => (weight * centred[i]) / weightedDot(weights, centred, centred));
    const intercept = plusScaled(scaled(perLevel, 1 / sum(weights)), -meanX, slope);
    return ({ curves }) => {
      const [Ki, V0] = curves.project([slope, intercept]);
      return { values: { Ki, V0 } };
    };
  },
};
