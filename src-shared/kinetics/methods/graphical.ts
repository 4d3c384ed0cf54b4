// Regressions over the frames from t*. C is the tissue curve, U the integrated input, and V the distribution
// V: VT with a plasma input, and DVR with a reference.
import type { FitSetup } from '../../contract/results';
import { integrate } from '../../acquisition/frames';
import { prepareRatioSums } from '../kernels/sums';
import { plusScaled } from '../../numerics/vectors';
import { CITATIONS } from './citations';
import { prepareInputSums, FROM_BILINEAR, FROM_PLOT, preparePlotSums } from './graphical-estimators';
import { GRAPHICAL_FAMILY, graphicalWindow, linePrediction } from './graphical-family';
import { BPND, DVR, K2REF, distributionVolumeOf } from './measures';
import { NEGLIGIBLE, type Fitter, type Method } from './method';

const onPlot = (id: keyof typeof FROM_PLOT) => ({
  ...GRAPHICAL_FAMILY,
  id,
  prepare(setup: FitSetup): Fitter {
    const sumsOf = preparePlotSums(setup, id === 'iv');
    const estimate = FROM_PLOT[id];
    return ({ curves }) => {
      const sums = sumsOf(curves);
      const [V] = curves.rows(1);
      estimate(sums, V);
      return { values: { [distributionVolumeOf(setup.input).id]: V } };
    };
  },
});

const bilinear = (id: keyof typeof FROM_BILINEAR) => ({
  ...GRAPHICAL_FAMILY,
  id,
  prepare(setup: FitSetup): Fitter {
    const { sumsOf, length } = prepareInputSums(setup, id !== 'ma1');
    const estimate = FROM_BILINEAR[id];
    return ({ curves }) => {
      const sums = sumsOf(curves);
      const [V] = curves.rows(1);
      estimate(sums, 1 / length, V);
      return { values: { [distributionVolumeOf(setup.input).id]: V } };
    };
  },
});

/** `∫C/C = V·U/C + b` */
export const logan: Method = {
  ...onPlot('logan'),
  title: 'Logan plot',
  guidance: 'Robust and widely reported, but noise biases it low, most of all where binding is high.',
};

/** `U/C = (1/V)·∫C/C + b` */
export const ga1: Method = {
  ...onPlot('ga1'),
  title: 'Logan plot with its axes exchanged',
  guidance: 'Much less biased than the Logan plot, and somewhat noisier.',
};

/** `∫C/C = V·U/C + b`, with `V = cov(z, ∫C/C) / cov(z, U/C)` for an instrument z that lacks the noise of C. */
export const iv: Method = {
  ...onPlot('iv'),
  title: 'Instrumental variable',
  guidance: "Lessens the Logan plot's bias with a low-noise curve as instrument; gives some outliers.",
  hasInstrument: true,
};

/** `∫C = V·U + b·C` */
export const gabi: Method = {
  ...bilinear('gabi'),
  title: 'Bilinear Logan',
  guidance: 'The Logan plot without dividing by the noisy curve; about as biased.',
};

/** `U = (1/V)·∫C + b·C` */
export const ga1bi: Method = {
  ...bilinear('ga1bi'),
  title: 'Bilinear Logan with its axes exchanged',
  guidance: 'Less biased than the Logan plot, with no division by the noisy curve.',
};

/** `C = −(V/b)·U + (1/b)·∫C` */
export const ma1: Method = {
  ...bilinear('ma1'),
  title: 'Multilinear analysis',
  guidance: 'A common standard for regions; in noisy voxels its outliers lift a mean far too high.',
  citation: CITATIONS.ichise2002,
};

/** `∫C/C = DVR·∫R/C + c·R/C + b`, and `k2' = DVR/c`. */
export const mrtm0: Method = {
  ...GRAPHICAL_FAMILY,
  id: 'mrtm0',
  title: 'Original multilinear reference tissue model',
  guidance: "Needs no k2' and can supply one; noise biases it low, so it suits regional curves.",
  citation: CITATIONS.ichise2003,
  inputs: ['reference'],
  needs: { tstar: 'required', integral: ['reference'] },
  measures: () => [DVR, BPND, K2REF],
  model: (setup, curve, { DVR: dvr, k2ref }) => linePrediction({ ...setup, k2refPerMin: k2ref }, curve, dvr),
  prepare(setup) {
    const reference = setup.reference!;
    const area = integrate(setup.frames, reference);
    const window = graphicalWindow(setup, 3);
    const sumsOfX = prepareRatioSums(window, area);
    const sumsOfZ = prepareRatioSums(window, reference);
    const sumsOfBoth = prepareRatioSums(window, plusScaled(area, 1, reference));
    return ({ curves }) => {
      // x is ∫R/C and z is R/C. Their cross product follows from the squares of x + z.
      const { total, x, y, xx, xy } = sumsOfX(curves);
      const { x: z, xx: zz, xy: zy } = sumsOfZ(curves);
      const both = sumsOfBoth(curves);
      const [dvr, k2ref] = curves.rows(2);
      for (let v = 0; v < dvr.length; v++) {
        const sxx = xx[v] - (x[v] * x[v]) / total;
        const sxy = xy[v] - (x[v] * y[v]) / total;
        const szx = (both.xx[v] - xx[v] - zz[v]) / 2 - (z[v] * x[v]) / total;
        const szy = zy[v] - (z[v] * y[v]) / total;
        const szz = zz[v] - (z[v] * z[v]) / total;
        // R/C is constant for a curve proportional to the reference, and then drops out.
        const proportional = szz <= NEGLIGIBLE * zz[v];
        const c = proportional ? 0 : (sxx * szy - szx * sxy) / (sxx * szz - szx * szx);
        dvr[v] = (sxy - c * szx) / sxx;
        k2ref[v] = dvr[v] / c;
      }
      return { values: { DVR: dvr, k2ref } };
    };
  },
};
