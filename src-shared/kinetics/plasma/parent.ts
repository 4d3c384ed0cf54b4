import { InputError } from '../../contract/problem';
import type { PlasmaSettings } from '../../contract/protocol';
import { counted, rounded } from '../../format';
import type { SampledCurve } from '../frames';
import { minimisePair } from '../minimise';
import { valuesAt } from '../sampled-curve';
import { lastTime, where, type Series } from './samples';
import { fitTail } from './tail';

type Fractions = (timesMin: number[]) => number[];

/** A measured fraction may pass 1 by its error, and no more. */
const LARGEST_FRACTION = 1.2;
const FITTED_PARAMETERS = 3;

/** Checked fractions after injection. At injection the fraction is 1, whatever the table's first row says. */
export function parentSamples(series: Series, { parentInPercent }: PlasmaSettings): Series {
  const { name, timeMin, values: given } = where(series, (min) => min > 0);
  const large = series.values.find((value) => value > LARGEST_FRACTION);
  if (large && !parentInPercent) {
    throw new InputError(
      `${name} has a parent fraction of ${rounded(large)}, which looks like percent. Use --parent-percent to convert it, or write fractions from 0 to 1.`,
    );
  }
  const values = given.map((value) => (large ? value / 100 : value));
  const wrong = values.findIndex((value) => value < 0 || value > LARGEST_FRACTION);
  if (wrong >= 0)
    throw new InputError(`${name} has an impossible parent fraction, ${rounded(given[wrong])}.`);
  const zero = values.indexOf(0);
  if (zero === 0 || (zero > 0 && values.slice(zero).some((value) => value > 0.05))) {
    throw new InputError(
      `${name} has a parent fraction of 0 at ${rounded(timeMin[zero])} min. Write n/a where it was not measured.`,
    );
  }
  return { name, timeMin, values };
}

function interpolated(samples: SampledCurve): Fractions {
  // A sampled curve starts from 0, as the metabolites' share does.
  const metabolites = { timeMin: samples.timeMin, values: samples.values.map((value) => 1 - value) };
  const tail = fitTail({ timeMin: [0, ...samples.timeMin], values: [1, ...samples.values] });
  const [end, last] = [lastTime(samples), samples.values.at(-1)!];
  return (timesMin) =>
    valuesAt(metabolites, timesMin).map((share, i) =>
      timesMin[i] > end && last ? last * Math.min(1, tail(timesMin[i]) / tail(end)) : 1 - share,
    );
}

/** Fits a mix of two curves that both start at 1, and that `pair` makes from two further parameters. */
function fitMixture(
  { timeMin, values }: SampledCurve,
  pair: (first: number, second: number, min: number) => [number, number],
  firstRange: [number, number],
  secondRange: (first: number) => [number, number],
): Fractions {
  const fitAt = (first: number, second: number) => {
    const terms = timeMin.map((min, i) => {
      const [a, b] = pair(first, second, min);
      return { gap: a - b, wanted: values[i] - b };
    });
    const sum = (of: (term: (typeof terms)[0]) => number) =>
      terms.reduce((total, term) => total + of(term), 0);
    const share =
      Math.min(1, Math.max(0, sum(({ gap, wanted }) => gap * wanted) / sum(({ gap }) => gap * gap))) || 0;
    return { share, cost: sum(({ gap, wanted }) => (wanted - share * gap) ** 2) };
  };
  const [first, second] = minimisePair((a) => (b) => fitAt(a, b).cost, firstRange, secondRange);
  const { share } = fitAt(first, second);
  return (timesMin) =>
    timesMin.map((min) => {
      const [a, b] = pair(first, second, min);
      return share * a + (1 - share) * b;
    });
}

const { exp, log } = Math;

const MODELS = {
  linear: interpolated,
  // 1 − a·tᵇ/(tᵇ + cᵇ)
  hill: (samples) =>
    fitMixture(
      samples,
      (logHalfMin, power, min) => [1 / (1 + (min / exp(logHalfMin)) ** power), 1],
      [log(0.2), log(1000)],
      () => [0.2, 6],
    ),
  // a·e^(−b·t) + (1 − a)·e^(−c·t)
  biexponential: (samples) =>
    fitMixture(
      samples,
      (logSlow, logFast, min) => [exp(-exp(logSlow) * min), exp(-exp(logFast) * min)],
      [log(1e-5), log(0.5)],
      (logSlow) => [logSlow, log(5)],
    ),
} satisfies Record<PlasmaSettings['parentModel'], (samples: SampledCurve) => Fractions>;

export function fitParent(samples: Series, model: PlasmaSettings['parentModel']): Fractions {
  if (model !== 'linear' && samples.values.length < FITTED_PARAMETERS) {
    throw new InputError(
      `${samples.name} has ${counted(samples.values.length, 'parent fraction')}; the ${model} model needs at least ${FITTED_PARAMETERS}. Use the linear one.`,
    );
  }
  return MODELS[model](samples);
}
