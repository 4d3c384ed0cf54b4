// SUV by body weight, in g/mL:  SUV = C · weight / dose,  with C and the dose decay-corrected to one moment.
import type { Acquisition } from '../contract/acquisition';
import { InputError } from '../contract/problem';
import { rounded } from '../text/format';
import type { Timing } from './timing';
import { bqPerMl } from './units';

/** Wide enough for a mouse. Beyond them, a value is in another unit than it claims. */
const PLAUSIBLE = { doseMbq: [0.1, 5000], weightKg: [0.005, 400], heightCm: [30, 260] };

export interface SuvScale {
  /** What the fitted frames' values are multiplied by. */
  factor: number;
  /** What it was made from, in words. */
  basis: string;
}

function stated(acquisition: Acquisition, key: keyof typeof PLAUSIBLE): number {
  const { what, unit, remedy } = {
    doseMbq: { what: 'injected dose', unit: 'MBq', remedy: { id: 'give-dose' } as const },
    weightKg: { what: "patient's weight", unit: 'kg', remedy: { id: 'give-weight' } as const },
    heightCm: { what: "patient's height", unit: 'cm', remedy: undefined },
  }[key];
  const value = acquisition[key];
  const [least, most] = PLAUSIBLE[key];
  if (value !== undefined && value >= least && value <= most) return value;
  const fault =
    value === undefined ? 'which the files do not give' : `and ${rounded(value)} ${unit} is implausible`;
  throw new InputError(`SUV needs the ${what}, ${fault}.`, { code: 'no-suv', remedy });
}

type Normaliser = (weightKg: number, heightCm: number, isMale: boolean) => number;

const james =
  (maleFactor: number): Normaliser =>
  (weight, height, isMale) =>
    isMale
      ? 1.1 * weight - maleFactor * (weight / height) ** 2
      : 1.07 * weight - 148 * (weight / height) ** 2;

/** What the other kinds of SUV have in place of the weight in kg, by the formulas of DICOM's SUV Type (0054,1006). */
const NORMALISERS: Record<string, Normaliser | undefined> = {
  suvlbm: james(120),
  suvlbmjames128: james(128),
  suvlbmjanma(weight, height, isMale) {
    const bodyMassIndex = weight / (height / 100) ** 2;
    return (9270 * weight) / (isMale ? 6680 + 216 * bodyMassIndex : 8780 + 244 * bodyMassIndex);
  },
  suvibw: (_, height, isMale) => (isMale ? 48 + 1.06 * (height - 152) : 45.5 + 0.91 * (height - 152)),
  // Du Bois's surface in m², times 10: it enters in cm² where a weight does in g.
  suvbsa: (weight, height) => 10 * 0.007184 * weight ** 0.425 * height ** 0.725,
};

const isByWeight = (unit: string) => /^(suv|suvbw|g\/?ml)$/i.test(unit);

/** Of an image that the scanner has already made an SUV of. */
function fromStoredSuv(acquisition: Acquisition, unit: string): SuvScale {
  const normaliser = NORMALISERS[unit.toLowerCase()];
  if (!normaliser) return { factor: 1, basis: 'the image is in SUV by weight already' };
  const weightKg = stated(acquisition, 'weightKg');
  const heightCm = stated(acquisition, 'heightCm');
  const ofMale = normaliser(weightKg, heightCm, true);
  const ofFemale = normaliser(weightKg, heightCm, false);
  if (!acquisition.sex && ofMale !== ofFemale)
    throw new InputError(`SUV by weight cannot be had from ${unit} without the patient's sex.`, {
      code: 'no-suv',
    });
  const used = { M: ofMale, F: ofFemale, O: (ofMale + ofFemale) / 2 }[acquisition.sex ?? 'O'];
  return {
    factor: weightKg / used,
    basis: `converted from ${unit}, for ${rounded(weightKg)} kg and ${rounded(heightCm)} cm`,
  };
}

/** Throws the cause wherever an SUV would be a guess. */
export function suvScaleOf({ acquisition, decayDoubt, decayScale, problems }: Timing): SuvScale {
  const { unit, decay } = acquisition;
  const uncorrected = problems.find(({ code }) => code === 'dicom-no-attenuation');
  if (uncorrected) throw new InputError(`There is no SUV. ${uncorrected.message}`, { code: 'no-suv' });

  if (unit && (isByWeight(unit) || NORMALISERS[unit.toLowerCase()])) {
    if (decay === 'none')
      throw new InputError(
        'The image is in SUV but not decay-corrected, so it is not known what its dose was corrected to.',
        { code: 'no-suv', remedy: { id: 'settle-decay' } },
      );
    // An SUV is a share of a dose that has decayed alike, so the frames' correction is taken out again.
    const { factor, basis } = fromStoredSuv(acquisition, unit);
    return { factor: factor / decayScale.at(-1)!, basis };
  }

  const bqPerUnit = unit && bqPerMl(unit);
  if (!bqPerUnit) {
    const fault = unit ? `the image is in ${unit}` : "the image's unit is not stated";
    throw new InputError(`SUV needs an activity concentration, and ${fault}.`, {
      code: 'no-suv',
      remedy: { id: 'correct-tissue-unit' },
    });
  }
  if (decayDoubt)
    throw new InputError(`SUV needs the activity at the injection. ${decayDoubt.message}`, decayDoubt);
  const doseMbq = stated(acquisition, 'doseMbq');
  const weightKg = stated(acquisition, 'weightKg');
  return {
    factor: (bqPerUnit * 1000 * weightKg) / (1e6 * doseMbq),
    basis: `${rounded(doseMbq, 4)} MBq injected, ${rounded(weightKg, 4)} kg`,
  };
}
