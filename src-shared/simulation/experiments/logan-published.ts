// Logan et al., J Cereb Blood Flow Metab 2011, Tables 1 to 3: a value for each of the five tissues.
// Where Table 2 or 3 has a second entry, with outliers replaced by the `logan` estimate, this is that entry.

export interface Published {
  mean: number[];
  sd: number[];
}

export const PUBLISHED_BIAS: Record<string, number[]> = {
  logan: [-0.57, -2.74, -6.8, -12.1, -18.5],
  ga1: [-0.39, -1.09, -1.7, -2.16, -2.24],
  gabi: [-0.51, -2.9, -7.5, -13.6, -20.9],
  ga1bi: [-0.3, -0.92, -1.4, -1.6, -0.91],
  ma1: [-0.02, 0.31, 1.6, 4.2, 14.8],
};

export const PUBLISHED_VT: Record<string, Published> = {
  logan: { mean: [9.93, 22.8, 32.9, 40.4, 45.6], sd: [0.66, 2.4, 4.5, 6.5, 8.3] },
  ga1: { mean: [10.1, 24.4, 38.3, 50.3, 59.8], sd: [0.7, 2.9, 6.2, 11, 12.5] },
  gabi: { mean: [9.99, 22.6, 32.2, 38.8, 43.3], sd: [0.64, 2.5, 4.6, 7, 9.3] },
  ga1bi: { mean: [10.2, 24.6, 38.3, 50, 59.4], sd: [0.64, 3.2, 6.6, 11, 13.8] },
  ma1: { mean: [10.5, 25.8, 41.6, 53, 61.5], sd: [0.79, 3.79, 9.9, 12, 14.9] },
  'iv-iter': { mean: [10.4, 25.5, 40.3, 53.6, 63.5], sd: [0.75, 3.2, 7, 13, 14.4] },
  iv: { mean: [10.4, 25.4, 40.4, 53.2, 62.3], sd: [0.7, 3, 6.9, 11.3, 12.7] },
  median: { mean: [10.24, 24.8, 39, 49.5, 60.1], sd: [0.7, 3, 6.5, 8.5, 12] },
};

/** With a reference input, `ma1` is the paper's MRTM2. */
export const PUBLISHED_DVR: Record<string, Published> = {
  logan: { mean: [2.43, 5.58, 8.15, 9.47, 11.2], sd: [0.16, 0.6, 1.1, 1.7, 2] },
  ga1: { mean: [2.48, 5.99, 9.39, 12.36, 14.9], sd: [0.17, 0.7, 1.6, 3.4, 3.6] },
  ma1: { mean: [2.57, 6.33, 10.2, 13.1, 15.9], sd: [0.19, 0.93, 2.4, 3, 4.5] },
  iv: { mean: [2.55, 6.28, 10.05, 13.2, 15.9], sd: [0.18, 0.94, 2.3, 3.1, 3.9] },
  median: { mean: [2.5, 6.09, 9.61, 12.5, 15.2], sd: [0.17, 0.77, 1.8, 2.2, 3.6] },
};
