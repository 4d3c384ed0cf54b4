import jStat from 'jstat';

/** The chance that Student's t lies further from 0 than `t`, on either side. */
export const twoSidedP = (t: number, degrees: number) =>
  jStat.ibeta(degrees / (degrees + t * t), degrees / 2, 0.5);

/** The value that Student's t stays below with this probability. */
export const tQuantile = (probability: number, degrees: number) => jStat.studentt.inv(probability, degrees);

/** The same for Fisher's F. */
export const fQuantile = (probability: number, numeratorDegrees: number, denominatorDegrees: number) =>
  jStat.centralF.inv(probability, numeratorDegrees, denominatorDegrees);

/** The same for the standard normal distribution. */
export const normalQuantile = (probability: number) => jStat.normal.inv(probability, 0, 1);
