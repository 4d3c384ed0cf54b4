import type { Acquisition, DecayEvidence } from '#shared/contract/acquisition';
import type { Problem } from '#shared/contract/problem';
import { momentsConflict, settleDecay, withDecay } from '#shared/acquisition/decay-evidence';
import { factoredFrames, nuclideOfFactors } from '#shared/acquisition/decay-factors';
import { endToEnd, type FrameTimes } from '#shared/acquisition/frame-scheme';
import { parseNuclide, settleNuclide } from '#shared/acquisition/nuclides';
import { doseInMbq, megabecquerels } from '#shared/acquisition/units';
import { secondsBeforeFrame, startsFromReferenceTimes } from '../reference-times';
import { number, numbers, readFields, text, truth, type Fields } from '../sidecar-fields';
import { wallClock } from '../wall-clock';

const FIELDS = {
  FrameTimesStart: numbers,
  FrameDuration: numbers,
  ScanStart: number,
  InjectionStart: number,
  ImageDecayCorrected: truth,
  ImageDecayCorrectionTime: number,
  DecayCorrectionFactor: numbers,
  TracerRadionuclide: text,
  TracerName: text,
  ModeOfAdministration: text,
  Units: text,
  InjectedRadioactivity: number,
  InjectedRadioactivityUnits: text,
  BodyWeight: number,
  TimeZero: text,
  ScanDate: text,
  // The rest are DICOM's, as dcm2niix copies them.
  DecayCorrection: text,
  DecayFactor: numbers,
  FrameReferenceTime: numbers,
  RadionuclideHalfLife: number,
  RadionuclideTotalDose: number,
  PatientWeight: number,
  Radiopharmaceutical: text,
  AcquisitionTime: text,
  Manufacturer: text,
};
type Sidecar = Fields<typeof FIELDS>['values'];

const note = (code: string, message: string): Problem => ({ severity: 'note', code, message });

/** dcm2niix leaves out FrameTimesStart where all frames are equally long, even if there are gaps between them. */
function framesOf(
  sidecar: Sidecar,
  frameCount: number,
  halfLifeSec: number | null,
  remarks: Problem[],
): FrameTimes {
  const { FrameTimesStart: stated, FrameDuration: lengths = [], FrameReferenceTime: referenceSec } = sidecar;
  // One duration stands for all.
  const durationSec =
    lengths.length === 1 ? Array<number>(Math.max(frameCount, 1)).fill(lengths[0]) : lengths;
  if (stated || !durationSec.length) return { startSec: stated ?? [], durationSec };

  const firstSec = sidecar.ScanStart ?? 0;
  const starts = referenceSec && startsFromReferenceTimes(referenceSec, durationSec, halfLifeSec);
  if (starts) {
    remarks.push(
      note(
        'starts-derived',
        'FrameTimesStart is missing, so the frames are spaced as FrameReferenceTime shows.',
      ),
    );
    return { startSec: starts.map((sec) => firstSec + sec - starts[0]), durationSec };
  }
  if (new Set(durationSec).size > 1) return { startSec: [], durationSec };
  if (durationSec.length > 1) {
    remarks.push(
      note(
        'starts-derived',
        'FrameTimesStart is missing, so the equally long frames are taken to follow one another.',
      ),
    );
  }
  return { startSec: endToEnd(firstSec, durationSec), durationSec };
}

/** The moment that DICOM's START means. FrameReferenceTime counts from it, which shows a first frame that came later. */
function seriesStartSec(
  sidecar: Sidecar,
  { startSec, durationSec }: FrameTimes,
  halfLifeSec: number | null,
): number {
  const { FrameReferenceTime: referenceSec = [], Manufacturer: manufacturer = '' } = sidecar;
  const statedSec = sidecar.ScanStart ?? startSec[0] ?? 0;
  const fitsFrames =
    referenceSec.length === startSec.length &&
    referenceSec.every(
      (sec, i) => Math.abs(sec - referenceSec[0] - (startSec[i] - startSec[0])) <= durationSec[i],
    );
  if (!fitsFrames || !(referenceSec[0] > durationSec[0])) return statedSec;
  const impliedSec =
    startSec[0] - secondsBeforeFrame(manufacturer, referenceSec[0], durationSec[0], halfLifeSec);
  return momentsConflict(impliedSec, statedSec, halfLifeSec) ? impliedSec : statedSec;
}

function evidenceOf(
  sidecar: Sidecar,
  frames: FrameTimes,
  halfLifeSec: number | null,
  hasFaultyMoment: boolean,
): DecayEvidence {
  const { startSec } = frames;
  const { ImageDecayCorrected: corrected, ImageDecayCorrectionTime: statedSec } = sidecar;
  const state = sidecar.DecayCorrection?.trim().toUpperCase() ?? '';
  const dicomField = `DecayCorrection ${state}`;
  const scanStartSec = sidecar.ScanStart ?? startSec[0] ?? 0;
  const listing = (['DecayCorrectionFactor', 'DecayFactor'] as const).filter((name) => sidecar[name]?.length);
  const frameCount = startSec.length || sidecar.FrameDuration?.length;
  const factorsBy = listing.find((name) => sidecar[name]!.length === frameCount) ?? listing.at(0);
  const evidence: DecayEvidence = {
    flags: [],
    moments: [],
    toStartBy: state === 'START' ? dicomField : null,
    factors: factorsBy ? { by: factorsBy, values: sidecar[factorsBy]! } : null,
    otherwise: { correctedToSec: null },
  };
  if (corrected !== undefined) evidence.flags.push({ by: 'ImageDecayCorrected', corrected });
  if (['START', 'ADMIN', 'NONE'].includes(state))
    evidence.flags.push({ by: dicomField, corrected: state !== 'NONE' });
  if (statedSec !== undefined) evidence.moments.push({ by: 'ImageDecayCorrectionTime', at: statedSec });
  if (state === 'ADMIN') evidence.moments.push({ by: dicomField, at: 'injection' });

  if (state === 'START')
    evidence.otherwise = { correctedToSec: seriesStartSec(sidecar, frames, halfLifeSec) };
  else if (scanStartSec === sidecar.InjectionStart && !hasFaultyMoment) {
    evidence.otherwise = { correctedToSec: scanStartSec, inferredFrom: 'injection-or-start' };
  }
  return evidence;
}

function timeZeroOf(
  { TimeZero, AcquisitionTime, ScanDate }: Sidecar,
  firstStartSec = 0,
): Acquisition['timeZero'] {
  const time = TimeZero?.match(/^\d{1,2}:\d\d:\d\d(\.\d+)?/)?.[0];
  if (time) return { date: ScanDate?.match(/^\d{4}-\d\d-\d\d/)?.[0] ?? null, time };
  // That of the first frame, which dcm2niix may spell `10:15:0.000000`.
  const acquired = AcquisitionTime?.match(/^(\d\d):(\d\d):(\d\d?(?:\.\d+)?)$/);
  if (!acquired || Math.abs(firstStartSec) > 1e9) return null;
  const [hours, minutes, seconds] = acquired.slice(1).map(Number);
  return { date: null, time: wallClock(3600 * hours + 60 * minutes + seconds - firstStartSec).time };
}

/** BIDS requires the unit, and a dose without one is not guessed at. */
function doseOf({
  InjectedRadioactivity: dose,
  InjectedRadioactivityUnits: unit = '',
  RadionuclideTotalDose,
}: Sidecar) {
  return (dose ?? 0) * (megabecquerels(unit) ?? 0) || doseInMbq(RadionuclideTotalDose);
}

/** What a BIDS PET sidecar says of an image or a table with `frameCount` frames. */
export function parseSidecar(json: object, fileName: string, frameCount = 1): Acquisition {
  const { values: sidecar, faults } = readFields(FIELDS, json, fileName);
  const remarks = Object.values(faults).map((fault) => note('field-ignored', `${fault} It is ignored.`));
  const named = parseNuclide(sidecar.TracerRadionuclide ?? '');
  let nuclide = settleNuclide(named, Math.max(sidecar.RadionuclideHalfLife ?? 0, 0) || null);
  const framesFault = faults.FrameTimesStart ?? faults.FrameDuration;
  const { startSec, durationSec } = framesFault
    ? { startSec: [], durationSec: [] }
    : framesOf(sidecar, frameCount, nuclide.halfLifeSec, remarks);

  const evidence = evidenceOf(
    sidecar,
    { startSec, durationSec },
    nuclide.halfLifeSec,
    !!faults.ImageDecayCorrectionTime,
  );
  if (!nuclide.halfLifeSec && !nuclide.nuclideConflict && evidence.factors) {
    nuclide = settleNuclide(
      nuclideOfFactors(factoredFrames(startSec, durationSec, evidence.factors.values)),
      null,
    );
    if (nuclide.nuclide) {
      remarks.push(
        note(
          'nuclide-derived',
          `No nuclide is named, and the factors in ${evidence.factors.by} are those of ${nuclide.nuclide}.`,
        ),
      );
    }
  }
  const whyMissing = {
    frames: framesFault,
    injection: faults.InjectionStart,
    decay: faults.ImageDecayCorrected ?? faults.ImageDecayCorrectionTime,
  };
  const acquisition: Acquisition = {
    startSec,
    durationSec,
    injectionSec: sidecar.InjectionStart ?? null,
    decay: null,
    ...nuclide,
    unit: sidecar.Units ?? null,
    tracer: sidecar.TracerName ?? sidecar.Radiopharmaceutical ?? null,
    ...(/infus/i.test(sidecar.ModeOfAdministration ?? '') && { isInfused: true }),
    doseMbq: doseOf(sidecar),
    weightKg: sidecar.BodyWeight || sidecar.PatientWeight || undefined,
    timeZero: timeZeroOf(sidecar, startSec[0]),
    whyMissing: Object.values(whyMissing).some(Boolean) ? whyMissing : undefined,
  };
  const settled = settleDecay(evidence, acquisition);
  if (settled.remark) remarks.push(settled.remark);
  return { ...withDecay(acquisition, evidence, settled), remarks: remarks.length ? remarks : undefined };
}

/** The inverse of `parseSidecar`. What is not known is left out. */
export function sidecarOf(acquisition: Acquisition): Record<string, unknown> {
  const { decay } = acquisition;
  const fields = {
    Units: acquisition.unit,
    TracerName: acquisition.tracer,
    ModeOfAdministration: acquisition.isInfused ? 'bolus-infusion' : undefined,
    TracerRadionuclide: acquisition.nuclide,
    RadionuclideHalfLife: acquisition.halfLifeSec,
    InjectedRadioactivity: acquisition.doseMbq,
    InjectedRadioactivityUnits: acquisition.doseMbq && 'MBq',
    BodyWeight: acquisition.weightKg,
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
