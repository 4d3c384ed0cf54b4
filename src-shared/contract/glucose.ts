import { z } from 'zod';
import { InputError } from './problem';

/** What one of each unit is in mmol/L. Glucose has 180.16 g/mol. */
const MMOL_PER_L = { 'mmol/L': 1, 'mg/dL': 1 / 18.016 };

/** The ranges do not overlap, so a number with the wrong unit is refused. */
export const GLUCOSE_RANGES = { 'mmol/L': { min: 1.5, max: 26 }, 'mg/dL': { min: 27, max: 470 } };
export const GLUCOSE_UNITS = ['mmol/L', 'mg/dL'] as const;

/** The level in one scan's plasma, as it was given. */
export const glucoseSchema = z.strictObject({ value: z.number(), unit: z.enum(GLUCOSE_UNITS) });
export type Glucose = z.infer<typeof glucoseSchema>;

export const inMmolPerL = ({ value, unit }: Glucose) => value * MMOL_PER_L[unit];

export function refuseImpossibleGlucose({ value, unit }: Glucose): void {
  const { min, max } = GLUCOSE_RANGES[unit];
  if (value >= min && value <= max) return;
  throw new InputError(
    `A plasma glucose of ${value} ${unit} is not from ${min} to ${max} ${unit}. Check its unit.`,
  );
}
