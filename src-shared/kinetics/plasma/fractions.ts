import type { BloodRecording } from '../../contract/blood';
import { InputError } from '../../contract/problem';
import type { PlasmaSettings } from '../../contract/protocol';
import type { Choice } from '../../contract/results';
import type { ScanEdits } from '../../contract/scan-edits';
import { listed } from '../../text/format';
import { automaticChoice, givenChoice } from '../planning/choices';
import { fitTwoTissue } from '../models/compartments';
import type { SampledCurve } from '../../acquisition/frames';
import type { ScanFacts } from './samples';

type Fraction = (Choice & { value: number }) | null;

const LEAST_FRAMES = 8;

/** The share of the brain that is blood, for the methods that subtract it; null where none is subtracted. */
export function chooseBloodVolume(
  rule: PlasmaSettings['bloodVolume'],
  plasma: SampledCurve,
  wholeBlood: SampledCurve | null,
  { frames, wholeBrainCurve }: ScanFacts,
): Fraction {
  if (!rule) return null;
  const title = 'Blood volume subtracted';
  if (!wholeBlood) {
    throw new InputError(
      'Blood volume cannot be subtracted without whole blood. Add the column whole_blood_radioactivity, or subtract none.',
    );
  }
  if (rule !== 'fit') return { ...givenChoice('bloodVolume', title, rule, ''), value: rule };
  return { ...wholeBrainBloodVolume(plasma, wholeBlood, { frames, wholeBrainCurve }), title };
}

/** vB of the whole brain, whose curve has too little noise to blur it. */
export function wholeBrainBloodVolume(
  plasma: SampledCurve,
  wholeBlood: SampledCurve | null,
  { frames, wholeBrainCurve }: Pick<ScanFacts, 'frames' | 'wholeBrainCurve'>,
): Choice & { value: number } {
  if (!wholeBrainCurve || frames.startMin[0] > 1 || frames.midMin.length < LEAST_FRAMES) {
    throw new InputError(
      `Blood volume can be fitted only to ${LEAST_FRAMES} frames or more that start at injection. Give it as a number, such as 0.05.`,
    );
  }
  const { vB } = fitTwoTissue(frames, frames.durationMin, plasma, wholeBlood, wholeBrainCurve);
  return automaticChoice(
    'bloodVolume',
    'Blood volume',
    vB,
    '',
    'From the two-tissue fit of the whole-brain curve.',
  );
}

/** The share of the tracer in plasma that no protein binds; null where it was not measured. */
export function chooseFreeFraction(
  rule: ScanEdits['freeFraction'],
  recordings: readonly BloodRecording[],
): Fraction {
  const title = 'Free fraction';
  if (rule !== 'auto') return { ...givenChoice('freeFraction', title, rule, ''), value: rule };
  const stating = recordings.filter(({ freeFraction }) => freeFraction);
  if (!stating.length) return null;
  const names = listed(stating.map(({ name }) => name));
  const value = stating[0].freeFraction!;
  if (stating.some(({ freeFraction }) => freeFraction !== value))
    throw new InputError(`${names} state different free fractions.`, {
      code: 'free-fractions-differ',
      remedy: { id: 'give-free-fraction' },
    });
  return automaticChoice('freeFraction', title, value, '', `As stated for ${names}.`);
}
