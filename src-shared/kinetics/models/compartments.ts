// C = vB·B + Σ φ·(P ⊗ exp(−rate·t)), with a term per tissue. Given the rates, vB and the φ are linear, so
// only the rates are searched, over their whole range: there are no start values, and no local minima to stop in.
import type { Frames, SampledCurve } from '../../acquisition/frames';
import { minimise, minimisePair } from '../../numerics/minimise';
import { MAX_BLOOD_VOLUME } from './rate-pairs';
import { convolveOverFrames, frameAverages } from './sampled-curve';

export interface CompartmentFit {
  /** In mL/cm³/min, per volume of tissue: the blood's share is taken out. */
  K1: number;
  k2: number;
  k3?: number;
  k4?: number;
  vB: number;
  /** Infinite where the tracer is trapped. */
  VT: number;
  Ki?: number;
  /** A rate or vB is at the end of its range, or the second tissue has vanished. */
  atBound: boolean;
  /** The slowest rate at which the model empties, and the share of VT that empties at it. */
  slowest: { ratePerMin: number; share: number };
  /** The fitted curve, a value per frame. */
  model: number[];
}

type Values = ArrayLike<number>;
type Given = [
  frames: Frames,
  weights: readonly number[],
  plasma: SampledCurve,
  /** Where it is null, the plasma curve stands in for it. */
  wholeBlood: SampledCurve | null,
  curve: readonly number[],
  /** Where it is left out, vB is fitted. */
  fixedBloodVolume?: number,
];

export const RATES_PER_MIN = { lowPerMin: 0.001, highPerMin: 5 };
const LOG_RATES: [number, number] = [Math.log(RATES_PER_MIN.lowPerMin), Math.log(RATES_PER_MIN.highPerMin)];
/** Cubic interpolation between tabulated rates is then good to about a millionth. */
const LOG_STEP = 0.08;
/** Closer rates than this cannot be told apart. */
const LEAST_LOG_GAP = 0.05;

const LEAST_WASHOUT = 0.5;

/** A tissue that empties so little within the scan has a volume that is only a guess. */
export const barelyEmpties = (ratePerMin: number, { endMin }: Frames) =>
  ratePerMin * endMin[endMin.length - 1] < LEAST_WASHOUT;

/** Many curves share one input, and tabulating its convolutions is most of the work of one fit. */
const tables = new WeakMap<SampledCurve, { frames: Frames; rows: number[][] }>();

/** The plasma convolved at any rate. The array that is returned is reused. */
function responses(plasma: SampledCurve, frames: Frames): (logRate: number) => Float64Array {
  const [low, high] = LOG_RATES;
  if (tables.get(plasma)?.frames !== frames) {
    const rows = Array.from({ length: Math.ceil((high - low) / LOG_STEP) + 4 }, (_, i) =>
      convolveOverFrames(plasma, Math.exp(low + (i - 1) * LOG_STEP), frames),
    );
    tables.set(plasma, { frames, rows });
  }
  const { rows } = tables.get(plasma)!;
  const response = new Float64Array(frames.midMin.length);
  return (logRate) => {
    const position = (logRate - low) / LOG_STEP;
    const at = Math.floor(position);
    const x = position % 1;
    const a = rows[at];
    const b = rows[at + 1];
    const c = rows[at + 2];
    const d = rows[at + 3];
    const outer = (x * (x - 1)) / 6;
    const inner = ((x + 1) * (x - 2)) / 2;
    for (let i = 0; i < response.length; i++) {
      response[i] = outer * ((x + 1) * d[i] - (x - 2) * a[i]) + inner * ((x - 1) * b[i] - x * c[i]);
    }
    return response;
  };
}

/** The weighted products of a response with itself, the blood and the measured curve. */
interface Products {
  self: number;
  blood: number;
  curve: number;
}

const NO_RESPONSE: Products = { self: 0, blood: 0, curve: 0 };

/** Least squares for two amplitudes that may not be negative. `gain` is the fall in the sum of squares. */
function nonNegativePair(aa: number, ab: number, bb: number, ay: number, by: number) {
  const determinant = aa * bb - ab * ab;
  const phi1 = (bb * ay - ab * by) / determinant;
  const phi2 = (aa * by - ab * ay) / determinant;
  if (determinant > 1e-12 * aa * bb && phi1 > 0 && phi2 > 0) {
    return { phi1, phi2, gain: phi1 * ay + phi2 * by };
  }
  const onlyFirst = Math.max(ay / aa, 0) || 0;
  const onlySecond = Math.max(by / bb, 0) || 0;
  return onlyFirst * ay >= onlySecond * by
    ? { phi1: onlyFirst, phi2: 0, gain: onlyFirst * ay }
    : { phi1: 0, phi2: onlySecond, gain: onlySecond * by };
}

/** Least squares for vB and the amplitudes φ1 and φ2, given the responses at two rates. */
function linearPart(...[frames, weights, plasma, wholeBlood, curve, fixedBloodVolume]: Given) {
  const dot = (a: Values, b: Values) => {
    let sum = 0;
    for (let i = 0; i < weights.length; i++) sum += weights[i] * a[i] * b[i];
    return sum;
  };
  const blood = frameAverages(wholeBlood ?? plasma, frames);
  const bloodSelf = dot(blood, blood);
  const bloodCurve = dot(blood, curve);

  // The cost is convex, so where the free vB is out of range the best one is the nearer end.
  function bestVolume(a: Products, b: Products, ab: number): number {
    const shareA = a.blood / bloodSelf;
    const shareB = b.blood / bloodSelf;
    const free = nonNegativePair(
      a.self - shareA * a.blood,
      ab - shareA * b.blood,
      b.self - shareB * b.blood,
      a.curve - shareA * bloodCurve,
      b.curve - shareB * bloodCurve,
    );
    const freeVolume = bloodCurve / bloodSelf - free.phi1 * shareA - free.phi2 * shareB;
    return Math.min(MAX_BLOOD_VOLUME, Math.max(0, freeVolume)) || 0;
  }
  function solve(a: Products, b: Products, ab: number) {
    const vB = fixedBloodVolume ?? bestVolume(a, b, ab);
    const { phi1, phi2, gain } = nonNegativePair(
      a.self,
      ab,
      b.self,
      a.curve - vB * a.blood,
      b.curve - vB * b.blood,
    );
    const isVolumeAtBound = fixedBloodVolume === undefined && vB === MAX_BLOOD_VOLUME;
    return { phi1, phi2, vB, isVolumeAtBound, cost: vB * (vB * bloodSelf - 2 * bloodCurve) - gain };
  }
  const products = (response: Values): Products => ({
    self: dot(response, response),
    blood: dot(response, blood),
    curve: dot(response, curve),
  });
  const model = (vB: number, ...terms: [amplitude: number, response: Values][]) =>
    blood.map((value, i) =>
      terms.reduce((sum, [amplitude, response]) => sum + amplitude * response[i], vB * value),
    );
  return { dot, solve, products, model };
}

const isBound = (logRate: number) => LOG_RATES.some((bound) => Math.abs(logRate - bound) < 1e-3);

/** `C = vB·B + (1 − vB)·K1·(P ⊗ exp(−k2·t))`, and `VT = K1/k2`. */
export function fitOneTissue(...given: Given): CompartmentFit {
  const [frames, , plasma] = given;
  const { solve, products, model } = linearPart(...given);
  const responseAt = responses(plasma, frames);
  const solveAt = (logRate: number) => solve(products(responseAt(logRate)), NO_RESPONSE, 0);
  const logRate = minimise((candidate) => solveAt(candidate).cost, ...LOG_RATES, 32).at;
  const { phi1, vB, isVolumeAtBound } = solveAt(logRate);
  const K1 = phi1 ? phi1 / (1 - vB) : NaN;
  const k2 = phi1 ? Math.exp(logRate) : NaN;
  const atBound = isBound(logRate) || isVolumeAtBound;
  return {
    K1,
    k2,
    vB,
    VT: K1 / k2,
    atBound,
    slowest: { ratePerMin: k2, share: 1 },
    model: model(vB, [phi1, responseAt(logRate)]),
  };
}

/**
 * `C = vB·B + φ1·(P ⊗ exp(−slow·t)) + φ2·(P ⊗ exp(−fast·t))`, where `slow + fast = k2 + k3 + k4` and
 * `slow·fast = k2·k4`. Then `VT = (φ1/slow + φ2/fast) / (1 − vB)`.
 */
export function fitTwoTissue(...given: Given): CompartmentFit {
  const [frames, , plasma] = given;
  const { dot, solve, products, model } = linearPart(...given);
  const slowAt = responses(plasma, frames);
  const fastAt = responses(plasma, frames);
  const withSlow = (logSlow: number) => {
    const slow = slowAt(logSlow);
    const ofSlow = products(slow);
    return (logFast: number) => {
      const fast = fastAt(logFast);
      return solve(ofSlow, products(fast), dot(slow, fast));
    };
  };
  const [low, high] = LOG_RATES;
  const [logSlow, logFast] = minimisePair(
    (candidate) => {
      const solveAt = withSlow(candidate);
      return (logFast) => solveAt(logFast).cost;
    },
    [low, high - LEAST_LOG_GAP],
    (candidate) => [candidate + LEAST_LOG_GAP, high],
  );
  const { phi1, phi2, vB, isVolumeAtBound } = withSlow(logSlow)(logFast);
  if (!phi1 || !phi2) return { ...fitOneTissue(...given), k3: 0, k4: NaN, atBound: true };

  const slow = Math.exp(logSlow);
  const fast = Math.exp(logFast);
  const k2 = (phi1 * slow + phi2 * fast) / (phi1 + phi2);
  const k4 = (slow * fast) / k2;
  return {
    K1: (phi1 + phi2) / (1 - vB),
    k2,
    k3: slow + fast - k2 - k4,
    k4,
    vB,
    VT: (phi1 / slow + phi2 / fast) / (1 - vB),
    slowest: { ratePerMin: slow, share: phi1 / slow / (phi1 / slow + phi2 / fast) },
    atBound: isBound(logSlow) || isBound(logFast) || isVolumeAtBound,
    model: model(vB, [phi1, slowAt(logSlow)], [phi2, fastAt(logFast)]),
  };
}

/**
 * `C = vB·B + φ1·∫P + φ2·(P ⊗ exp(−(k2 + k3)·t))`: two tissues, of which the second never empties.
 * Then `Ki = φ1 / (1 − vB)` and `K1 = (φ1 + φ2) / (1 − vB)`.
 */
export function fitIrreversible(...given: Given): CompartmentFit {
  const [frames, , plasma] = given;
  const { dot, solve, products, model } = linearPart(...given);
  const trapped = convolveOverFrames(plasma, 0, frames);
  const ofTrapped = products(trapped);
  const freeAt = responses(plasma, frames);
  const solveAt = (logRate: number) => {
    const free = freeAt(logRate);
    return solve(ofTrapped, products(free), dot(trapped, free));
  };
  const logRate = minimise((candidate) => solveAt(candidate).cost, ...LOG_RATES, 32).at;
  const { phi1, phi2, vB, isVolumeAtBound } = solveAt(logRate);
  const rate = phi2 ? Math.exp(logRate) : NaN;
  return {
    Ki: phi1 / (1 - vB),
    K1: (phi1 + phi2) / (1 - vB),
    k2: (rate * phi2) / (phi1 + phi2),
    k3: (rate * phi1) / (phi1 + phi2),
    vB,
    VT: Infinity,
    // What is trapped is known only if the free tracer has had time to leave.
    slowest: { ratePerMin: rate, share: 1 },
    atBound: !phi2 || isBound(logRate) || isVolumeAtBound,
    model: model(vB, [phi1, trapped], [phi2, freeAt(logRate)]),
  };
}
