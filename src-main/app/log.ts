import { app } from 'electron';
import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** The kind of a fault and where in the code it arose. Its message may name a patient or a file, so it is left out. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return typeof error;
  const frames =
    (error.stack ?? '')
      .split(error.message)
      .pop()
      ?.match(/(?<=^\s+at )[\w.<> ]+(?= \()/gm) ?? [];
  return [error.name, (error as NodeJS.ErrnoException).code, ...frames].filter(Boolean).join(' | ');
}

/** `activity` must be a fixed word, such as a call's name. */
export function logFault(activity: string, error: unknown): void {
  const file = join(app.getPath('userData'), 'logs', 'voxkin.log');
  const line = `${new Date().toISOString()} ${activity}: ${describe(error)}\n`;
  mkdir(dirname(file), { recursive: true, mode: 0o700 })
    .then(() => appendFile(file, line, { mode: 0o600 }))
    // A full disk is one of the faults being logged.
    .catch(() => {});
}
