import { isAscii } from 'node:buffer';
import { basename } from 'node:path';
import { InputError } from '#shared/contract/problem';
import { readLimited } from './text-file';

/** What Excel and editors write. A table has too few letters to tell further code pages apart. */
const ENCODINGS = ['utf-8', 'utf-16', 'windows-1252'];

const CONTROL_CHARACTER = /[^\t\n\r -~]/;

/** For what people save from a spreadsheet or an editor. */
export async function readSavedText(path: string): Promise<string> {
  const bytes = await readLimited(path);
  // Plain letters are the same in every encoding but UTF-16, which puts a zero byte beside each.
  if (isAscii(bytes) && !CONTROL_CHARACTER.test(bytes.toString())) return bytes.toString();
  // Loaded on demand: they take longer than a small fit.
  const { detect } = await import('jschardet');
  const { default: iconv } = await import('iconv-lite');
  const encoding = detect(bytes, { detectEncodings: ENCODINGS }).encoding ?? '';
  if (iconv.encodingExists(encoding)) return iconv.decode(bytes, encoding);
  throw new InputError(`${basename(path)} is not a text table. In a spreadsheet, save it as CSV or as text.`);
}
