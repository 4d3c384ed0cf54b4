import { sum } from '../numerics/vectors';

/** A method, on the scan as it is or after denoising. */
export interface Candidate {
  methodId: string;
  denoised: boolean;
}

/** Errors are relative to the true value: 0.05 is 5%. */
export interface MethodScore extends Candidate {
  bias: number;
  cv: number;
  rmse: number;
  /** The share of voxels without an estimate, or off by 100% or more. */
  failed: number;
}

export interface Advice {
  measureId: string;
  /** A voxel's mean CV after 5 min, in the half of the tissue with more uptake. */
  noiseLevel: number;
  /** The FWHM of the noise's spatial correlation; 0 where voxels are independent. */
  correlationMm: number;
  /** What the simulation was made of, in words. */
  basis: string;
  /** Where the one-tissue model does not suit the tracer, a sentence that says so. */
  modelWarning: string | null;
  /** Best first. */
  ranking: MethodScore[];
}

/** Over the estimates of one tissue: their number, and the sums of their errors, squared errors and failures. */
interface TissueErrors {
  count: number;
  error: number;
  square: number;
  failed: number;
}

function totalOf(parts: readonly TissueErrors[]): TissueErrors {
  const total = (key: keyof TissueErrors) => sum(parts.map((part) => part[key]));
  return { count: total('count'), error: total('error'), square: total('square'), failed: total('failed') };
}

/** A missing or wild estimate counts as wrong by 100%, so that no single voxel decides a ranking. */
export const relativeError = (estimate: number, truth: number) =>
  Number.isNaN(estimate) ? -1 : Math.min(1, estimate / truth - 1);

/** Adds up one candidate's errors, tissue by tissue. */
export class Scorer {
  private readonly byTissue: TissueErrors[];

  constructor(
    private readonly candidate: Candidate,
    tissueCount: number,
  ) {
    this.byTissue = Array.from({ length: tissueCount }, () => ({ count: 0, error: 0, square: 0, failed: 0 }));
  }

  add(tissue: number, estimate: number, truth: number): void {
    const error = relativeError(estimate, truth);
    const own = this.byTissue[tissue];
    own.count++;
    own.error += error;
    own.square += error * error;
    own.failed += Number(Math.abs(error) === 1);
  }

  score(): MethodScore {
    const { count, error, square, failed } = totalOf(this.byTissue);
    const withinTissues = sum(
      this.byTissue.map((own) => (own.count ? own.square - own.error ** 2 / own.count : 0)),
    );
    return {
      ...this.candidate,
      bias: error / count,
      cv: Math.sqrt(Math.max(0, withinTissues) / count),
      rmse: Math.sqrt(square / count),
      failed: failed / count,
    };
  }
}
