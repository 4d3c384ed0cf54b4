// δθ = (JᵀWJ)⁻¹·JᵀW·δC: how a least-squares fit's parameters θ follow a small change of the curve. J holds the
// model's derivatives. It takes a few convolutions, where fitting again would take a search over all rates.
import { Matrix, pseudoInverse } from 'ml-matrix';
import type { FitSetup } from '../../contract/results';
import { plusScaled, product, scaled, sum, type Vector } from '../../numerics/vectors';
import { frameAverages } from '../models/sampled-curve';
import { distributionVolume, netInflux, tissueCurve, type RateConstants } from '../models/tissue-models';

const STEP = 1e-5;
const RATE_IDS = ['K1', 'k2', 'k3', 'k4'] as const;

type Parameters = Required<RateConstants> & { vB: number };

const quantitiesOf = (parameters: Parameters): Record<string, number> => ({
  ...parameters,
  VT: distributionVolume(parameters),
  Ki: netInflux(parameters),
});

/** A model without a second tissue, or without its way out, has 0 for those rates. */
export const parametersOf = ({ K1, k2, k3, k4, vB }: Record<string, number>): Parameters => ({
  K1,
  k2,
  k3: k3 || 0,
  k4: k4 || 0,
  vB,
});

/** `C = (1 − vB)·tissue + vB·B`, for any parameters. */
export function compartmentModel({ frames, plasma, wholeBlood }: FitSetup) {
  const blood = frameAverages(wholeBlood ?? plasma!, frames);
  return (parameters: Parameters) =>
    plusScaled(scaled(tissueCurve(plasma!, frames, parameters), 1 - parameters.vB), parameters.vB, blood);
}

/** For a compartment model's fit: its estimates, to first order, had `change` been added to the curve. */
export function compartmentResponse(
  setup: FitSetup,
  weights: Vector,
  estimates: Record<string, number>,
): (change: number[]) => Record<string, number> {
  const fitted = parametersOf(estimates);
  if (!(fitted.K1 > 0 && fitted.k2 > 0)) return () => ({});
  const modelOf = compartmentModel(setup);

  // Each rate is stepped by a share of itself, which keeps the columns of J alike in size.
  const stepped: Parameters[] = [
    ...RATE_IDS.filter((id) => fitted[id] > 0).map((id) => ({ ...fitted, [id]: fitted[id] * (1 + STEP) })),
    ...(setup.fixedBloodVolume === undefined ? [{ ...fitted, vB: fitted.vB + STEP }] : []),
  ];
  const roots = weights.map(Math.sqrt);
  const model = modelOf(fitted);
  const columns = stepped.map((parameters) => product(plusScaled(modelOf(parameters), -1, model), roots));
  const toSteps = pseudoInverse(new Matrix(columns).transpose()).to2DArray();
  const quantities = quantitiesOf(fitted);
  const afterSteps = stepped.map(quantitiesOf);

  return (change) => {
    const weighted = product(change, roots);
    const steps = toSteps.map((row) => sum(product(row, weighted)));
    const changed = Object.entries(quantities).map(([id, value]) => [
      id,
      estimates[id] + sum(steps.map((step, at) => step * (afterSteps[at][id] - value))),
    ]);
    return Object.fromEntries(changed);
  };
}
