import { z } from 'zod';
import type { Acquisition } from '#shared/contract/acquisition';
import { InputError } from '#shared/contract/problem';
import { HALF_LIFE_SEC, nuclideOfHalfLife, parseNuclide } from '#shared/kinetics/nuclides';

const numeral = z.string().regex(/^\s*-?\d+(\.\d+)?\s*$/);
const number = z.union([z.number(), numeral.transform(Number)], { error: 'it must be a number' });
const numbers = z.union([z.array(number), number.transform((value) => [value])], {
  error: 'it must be a list of numbers',
});
const text = z.string({ error: 'it must be text' });
/** BIDS writes `n/a` for what is not known. */
const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === 'n/a' || value === '' ? null : value), schema.nullish());

const sidecarSchema = z.object({
  FrameTimesStart: optional(numbers),
  FrameDuration: optional(numbers),
  ScanStart: optional(number),
  InjectionStart: optional(number),
  ImageDecayCorrected: optional(
    z.union([z.boolean(), z.stringbool()], { error: 'it must be true or false' }),
  ),
  ImageDecayCorrectionTime: optional(number),
  // The next two are dcm2niix's.
  DecayCorrection: optional(text),
  RadionuclideHalfLife: optional(number),
  TracerRadionuclide: optional(text),
  TracerName: optional(text),
  Units: optional(text),
  TimeZero: optional(text),
  ScanDate: optional(text),
});
type Sidecar = z.infer<typeof sidecarSchema>;

function decayOf(sidecar: Sidecar): Acquisition['decay'] {
  const dicomState = sidecar.DecayCorrection?.toUpperCase();
  const corrected = sidecar.ImageDecayCorrected ?? (dicomState ? dicomState !== 'NONE' : null);
  if (!corrected) return corrected === null ? null : 'none';
  const { ImageDecayCorrectionTime: stated, InjectionStart: injection = null } = sidecar;
  const scanStart = sidecar.ScanStart ?? sidecar.FrameTimesStart?.[0] ?? null;
  if (typeof stated === 'number') return { correctedToSec: stated };
  if (dicomState === 'START') return { correctedToSec: scanStart };
  if (dicomState === 'ADMIN') return { correctedToSec: injection, inferredFrom: 'injection' };
  return scanStart === injection
    ? { correctedToSec: injection, inferredFrom: 'injection-or-start' }
    : { correctedToSec: null };
}

/** What a BIDS PET sidecar says; nothing is filled in. */
export function parseSidecar(json: unknown, fileName: string): Acquisition {
  const parsed = sidecarSchema.safeParse(json);
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues;
    throw new InputError(`${fileName}: ${String(path[0] ?? 'the content')} is not valid; ${message}.`);
  }
  const sidecar = parsed.data;
  const statedSec = Math.max(sidecar.RadionuclideHalfLife ?? 0, 0) || null;
  const nuclide = parseNuclide(sidecar.TracerRadionuclide ?? '') ?? nuclideOfHalfLife(statedSec ?? NaN);
  const time = sidecar.TimeZero?.match(/^\d{1,2}:\d\d:\d\d(\.\d+)?/)?.[0];
  return {
    startSec: sidecar.FrameTimesStart ?? [],
    durationSec: sidecar.FrameDuration ?? [],
    injectionSec: sidecar.InjectionStart ?? null,
    decay: decayOf(sidecar),
    nuclide,
    halfLifeSec:
      nuclide && nuclideOfHalfLife(statedSec ?? NaN) !== nuclide ? HALF_LIFE_SEC[nuclide] : statedSec,
    unit: sidecar.Units ?? null,
    tracer: sidecar.TracerName ?? null,
    timeZero: time ? { date: sidecar.ScanDate?.match(/^\d{4}-\d\d-\d\d/)?.[0] ?? null, time } : null,
  };
}

/** The inverse of `parseSidecar`. What is not known is left out. */
export function sidecarOf(acquisition: Acquisition): Record<string, unknown> {
  const { decay } = acquisition;
  const fields = {
    Units: acquisition.unit,
    TracerName: acquisition.tracer,
    TracerRadionuclide: acquisition.nuclide,
    RadionuclideHalfLife: acquisition.halfLifeSec,
    TimeZero: acquisition.timeZero?.time,
    ScanStart: acquisition.startSec[0],
    InjectionStart: acquisition.injectionSec,
    FrameTimesStart: acquisition.startSec,
    FrameDuration: acquisition.durationSec,
    ImageDecayCorrected: decay && decay !== 'none',
    ImageDecayCorrectionTime: decay === 'none' ? null : decay?.correctedToSec,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null));
}
