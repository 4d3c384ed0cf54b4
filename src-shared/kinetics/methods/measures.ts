import type { InputKind, Measure } from '../../contract/results';

const measure = (id: string, title: string, unit = ''): Measure => ({ id, title, unit });

export const DVR = measure('DVR', 'Distribution volume ratio');
export const BPND = measure('BPND', 'Binding potential');
export const VT = measure('VT', 'Total distribution volume', 'mL/cm³');
export const VT_OVER_FP = measure('VTfP', 'VT over the free fraction in plasma', VT.unit);
export const R1 = measure('R1', 'Relative delivery');
export const K2 = measure('k2', 'Efflux rate', '1/min');
export const K2REF = measure('k2ref', 'Efflux rate of the reference region', '1/min');
export const SUVR = measure('SUVR', 'Uptake ratio');
export const SUV = measure('SUV', 'Standardised uptake value, by body weight', 'g/mL');
export const K1 = measure('K1', 'Influx rate', 'mL/cm³/min');
export const K3 = measure('k3', 'Binding rate', '1/min');
export const K4 = measure('k4', 'Dissociation rate', '1/min');
export const VB = measure('vB', 'Blood volume fraction');
export const AIC = measure('AIC', 'Akaike information criterion');
export const CMR_GLUCOSE = measure('CMRglu', 'Metabolic rate of glucose', 'µmol/100 cm³/min');
export const COUNT = measure('count', 'Estimates in the median');

export const influx = (input: InputKind) =>
  measure('Ki', 'Net influx rate', input === 'plasma' ? 'mL/cm³/min' : '1/min');
export const isInflux = ({ id }: Measure) => id === 'Ki';
export const patlakIntercept = (input: InputKind) =>
  measure('V0', 'Patlak intercept', input === 'plasma' ? VT.unit : '');

/** V of the graphical methods. */
export const distributionVolumeOf = (input: InputKind) => (input === 'plasma' ? VT : DVR);
export const isDistributionVolume = (given: Measure) => given === VT || given === DVR;
export const distributionMeasures = (input: InputKind) => (input === 'plasma' ? [VT] : [DVR, BPND]);

export const varianceOf = ({ id, unit }: Measure) =>
  measure(`${id}var`, `Variance of the ${id} estimates`, unit && `(${unit})²`);
export const standardErrorOf = ({ id, unit }: Measure) => measure(`${id}se`, `Standard error of ${id}`, unit);

/** These describe a fit and not the tissue, so they have no standard error. */
export const DIAGNOSTICS = [AIC, COUNT, varianceOf(VT), varianceOf(DVR)].map(({ id }) => id);

/** `unexplained` is the residuals' share of the curve's sum of squares, so that no unit enters. */
export const akaikeCriterion = (unexplained: number, frameCount: number, unknownCount: number) =>
  frameCount * Math.log(unexplained) + 2 * unknownCount;

/** Estimates above these are kept, and flagged. They are the limits of Logan 2011. */
export const IMPLAUSIBLE_ABOVE: Readonly<Record<string, number>> = { DVR: 30, VT: 100 };
