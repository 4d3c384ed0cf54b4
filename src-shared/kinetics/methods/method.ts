import type { CurveReview, FitSetup, InputKind, Measure } from '../../contract/results';
import type { Curves } from '../kernels/curves';
import type { Neighbourhood } from '../kernels/neighbourhood';

/** A setting of a method: a number in a range, one of some words, or either. */
export interface Parameter {
  key: string;
  title: string;
  description: string;
  unit: string;
  default: number | string;
  range?: { min: number; max: number; integer?: boolean };
  choices?: string[];
}

/** Finite curves to fit together. Voxels have neighbours; regional curves have none. */
export interface Batch {
  curves: Curves;
  neighbours: Neighbourhood | null;
}

/**
 * A value per curve for each measure but BPND, which is derived. The engine turns what is not a valid
 * estimate into NaN, so a method may leave Infinity and negative values in.
 */
export interface RawEstimates {
  values: Record<string, Float64Array>;
  /** Left out where every voxel is simply fitted. */
  status?: Uint8Array;
}

export type Fitter = (batch: Batch) => RawEstimates;

/** A tissue curve as a point per frame, which lie on a line from `firstFrame` on. Null where it cannot be drawn. */
export type Plot = (
  setup: FitSetup,
  curve: number[],
) => Omit<NonNullable<CurveReview['graphical']>, 'slope' | 'intercept'> | null;

/** What must be settled before a method can run. */
export interface Needs {
  /** `optional`: `none` is accepted. Ignored with a plasma input. */
  k2ref?: 'required' | 'optional';
  /** `if-given`: the method has its own default, and no t* is searched for. */
  tstar?: 'required' | 'if-given';
  /** It integrates measured curves from injection, which a late scan does not allow. */
  integral: readonly InputKind[];
  /** It uses the high-binding curve's estimate. */
  ceiling?: boolean;
  /** It measures against the injected dose, and so reads neither a reference region nor blood. */
  dose?: boolean;
}

/** All that the rest of the program knows of a method. It acts on these traits, and never on the `id`. */
export interface Method {
  id: string;
  title: string;
  /** When to use it, in a sentence. */
  guidance: string;
  citation: string;
  inputs: readonly InputKind[];
  needs: Needs;
  parameters: readonly Parameter[];
  defaultWeights: 'duration' | 'uniform';
  /** Its weights are part of its definition, so the protocol's do not apply. */
  hasFixedWeights?: boolean;
  /** Unless the protocol names weights, its voxels are weighted by the inverse of each frame's variance. */
  weighsVoxelsByNoise?: boolean;
  /** Known to be biased or erratic at voxel noise; never offered first. */
  comparisonOnly?: boolean;
  /** Too slow and too noisy for voxels: it gives a table and no map. */
  regionalOnly?: boolean;
  /** It fits k2′ curve by curve, as a third parameter, which a short scan may not determine. */
  fitsK2ref?: boolean;
  /** It has its own term for the blood in the vessels, so none is subtracted first. */
  fitsBloodVolume?: boolean;
  /** Even with a plasma input it reads the reference curve, if there is one, as its instrument. */
  hasInstrument?: boolean;
  /** Its line is straight only where binding is irreversible, so it has a t* of its own. */
  forTrappedTracers?: boolean;
  /** Set by a method that only averages a late window of the scan: where the window's first frame starts. */
  windowStartMin?(setup: FitSetup): number;
  /** What a curve is reviewed on, if not Logan's plot. */
  plot?: Plot;
  /** The first is the main one. */
  measures(input: InputKind): Measure[];
  /** Does all the work that does not depend on the tissue curves. */
  prepare(setup: FitSetup): Fitter;
  /** For a method that is too slow to repeat for standard errors: its estimates after a small change of the curve. */
  linearised?(
    setup: FitSetup,
    estimates: Record<string, number>,
  ): (change: number[]) => Record<string, number>;
  /** The curve that the estimates predict; NaN where the method predicts nothing. */
  model(setup: FitSetup, curve: number[], estimates: Record<string, number>): number[];
}

export const settingOf = (setup: FitSetup, { key, default: fallback }: Parameter) =>
  setup.settings[key] ?? fallback;
export const numberOf = (setup: FitSetup, parameter: Parameter) => Number(settingOf(setup, parameter));

/** Below this share of a sum of squares, what is left after a projection is float32 rounding. */
export const NEGLIGIBLE = 1e-13;
