// δθ = (JᵀWJ)⁻¹·JᵀW·δC: how a least-squares fit's parameters θ follow a small change of the curve. J holds the
// model's derivatives. It takes a few convolutions, where fitting again would take a search over all rates.
import { Matrix, pseudoInverse } from 'ml-matrix';
import type { FitSetup } from '../../contract/results';
import { plusScaled, product, scaled, sum, type Vector } from '../../numerics/vectors';
import { frameAverages } from '../models/sampled-curve';
import { distributionVolume, netInflux, tissueCurve, type RateConstants } from '../models/tissue-models';

const STEP = 1e-5;
const RATE_IDS = ['K1', 'k2', 'k3', 'k4'] as const;

type Parameters = RateConstants & { vB: number };

const quantitiesOf = (parameters: Parameters): Record<string, number> => ({
  ...parameters,
  VT: distributionVolume(parameters),
  Ki: netInflux(parameters),
});

/** For a compartment model's fit: its estimates, to first order, had `change` been added to the curve. */
export function compartmentResponse(
  { frames, plasma, wholeBlood, fixedBloodVolume }: FitSetup,
  weights: Vector,
  estimates: Record<string, number>,
): (change: number[]) => Record<string, number> {
  const { K1, k2, k3 = 0, k4, vB } = estimates;
  if (!(K1 > 0 && k2 > 0)) return () => ({});
  const fitted = { K1, k2, k3, k4: k4 || 0, vB };
  const blood = frameAverages(wholeBlood ?? plasma!, frames);
  const modelOf = (parameters: Parameters) =>
    plusScaled(scaled(tissueCurve(plasma!, frames, parameters), 1 - parameters.vB), parameters.vB, blood);

  // Each rate is stepped by a share of itself, which keeps the columns of J alike in size.
  const stepped: Parameters[] = [
    ...RATE_IDS.filter((id) => fitted[id] > 0).map((id) => ({ ...fitted, [id]: fitted[id] * (1 + STEP) })),
    ...(fixedBloodVolume === undefined ? [{ ...fitted, vB: vB + STEP }] : []),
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
