import { InvalidArgumentError } from 'commander';

const NUMERAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** A number where the text is one, and otherwise the text. */
export const numberOrWord = (text: string) =>
  NUMERAL.test(text.trim()) ? Number(text) : text.trim().toLowerCase();

export const numberOr =
  <Word extends string>(...words: Word[]) =>
  (text: string): number | Word => {
    const value = numberOrWord(text);
    if (typeof value === 'number' || words.includes(value as Word)) return value as number | Word;
    throw new InvalidArgumentError(`It must be ${['a number', ...words].join(' or ')}.`);
  };

export function wholeNumber(text: string, most: number): number {
  const value = numberOrWord(text);
  if (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
}

export function fileNameStart(text: string): string {
  if (/^[\p{L}\p{N}][\p{L}\p{N}_.+-]*$/u.test(text)) return text;
  throw new InvalidArgumentError('It must be letters, digits, - and _, as in sub-01_ses-2.');
}

export const repeated = (text: string, earlier: string[] = []) => [...earlier, text];

export const commaList = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
];
