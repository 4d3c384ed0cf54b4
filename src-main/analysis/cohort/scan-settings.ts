import { basename } from 'node:path';
import { z } from 'zod';
import { InputError } from '#shared/contract/problem';
import type { ScanEdits } from '#shared/contract/scan-edits';
import { parseProtocol } from '#shared/contract/stored/protocol';
import { listed } from '#shared/text/format';
import { readJson } from '#main/formats/files/text-file';
import type { CohortScan } from './scans';

/** The keys of a protocol that belong to one scan. Their values are checked as the protocol's. */
const settingsSchema = z
  .strictObject({
    excludeFrames: z.array(z.unknown()),
    corrections: z.record(z.string(), z.unknown()),
    plasma: z
      .strictObject({ sampleEdits: z.array(z.unknown()), freeFraction: z.number(), glucose: z.unknown() })
      .partial(),
  })
  .partial();

export interface ScanSettings {
  edits: ScanEdits;
  /** As JSON, for the cohort's table. */
  asWritten: string;
}

const EXAMPLE = '{ "sub-01_ses-2": { "excludeFrames": [44] } }';

/** A scan's frames are excluded beside the cohort's, and its own corrections come first. */
export function editsOfScan(common: ScanEdits, own?: ScanEdits): ScanEdits {
  if (!own) return common;
  return {
    ...own,
    excludeFrames: [...new Set([...common.excludeFrames, ...own.excludeFrames])],
    corrections: { ...common.corrections, ...own.corrections },
  };
}

function checkedSettings(value: unknown, where: string): ScanSettings {
  const settings = settingsSchema.safeParse(value).data;
  if (!settings) {
    throw new InputError(
      `${where}: a scan's own settings are "excludeFrames" (a list), "corrections" and "plasma" with "sampleEdits", "freeFraction" or "glucose". All others are the cohort's.`,
    );
  }
  try {
    return { edits: parseProtocol(settings).edits, asWritten: JSON.stringify(settings) };
  } catch (error) {
    throw new InputError(`${where}: ${(error as Error).message}`, { cause: error });
  }
}

/** By scan's name. A name that fits no scan is refused, since its settings would go unused. */
export async function readScanSettings(
  file: string,
  scans: readonly CohortScan[],
): Promise<Map<string, ScanSettings>> {
  const entries = z.record(z.string(), z.unknown()).safeParse(await readJson(file)).data;
  if (!entries) throw new InputError(`${basename(file)} must hold settings by scan, as ${EXAMPLE}.`);
  const names = scans.map(({ name }) => name);
  const settings = new Map<string, ScanSettings>();
  for (const [name, value] of Object.entries(entries)) {
    if (!names.includes(name)) {
      const similar = names.filter((other) => other.startsWith(name.split('_')[0]));
      throw new InputError(
        `${basename(file)} names the scan "${name}", which the dataset does not have. It has ${listed(similar.length ? similar : names)}.`,
      );
    }
    settings.set(name, checkedSettings(value, `${basename(file)}, ${name}`));
  }
  return settings;
}
