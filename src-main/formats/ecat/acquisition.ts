import type { Acquisition, DecayEvidence } from '#shared/contract/acquisition';
import type { Problem } from '#shared/contract/problem';
import { rounded } from '#shared/text/format';
import { settleDecay, withDecay } from '#shared/acquisition/decay-evidence';
import { parseNuclide, settleNuclide } from '#shared/acquisition/nuclides';
import { bqPerMl } from '#shared/acquisition/units';
import { wallClock } from '../wall-clock';
import type { MainHeader, Matrix } from './headers';

/** No tracer is scanned this many half-lives from its injection. */
const LONGEST_WAIT_HALF_LIVES = 10;
const CALIBRATED = 1;

function evidenceOf(matrices: Matrix[]): DecayEvidence {
  // Converters leave the whole field of corrections at zero, whatever was done to the values.
  const isBlank = !matrices.some(({ listsCorrections }) => listsCorrections);
  const flags = [true, false].flatMap((corrected) => {
    const frame = matrices.findIndex(({ decayCorrected }) => decayCorrected === corrected);
    return frame < 0 || isBlank ? [] : [{ by: `processing_code of frame ${frame + 1}`, corrected }];
  });
  return {
    flags,
    moments: [],
    toStartBy: null,
    factors: { by: 'decay_corr_fctr', values: matrices.map(({ decayFactor }) => decayFactor) },
    otherwise: { correctedToSec: 0 },
  };
}

/**
 * The calibration factor turns the scanner's count rates into Bq/mL, and values are always read with it.
 * Where a file that is not marked as calibrated already claims an activity, programs differ on that.
 */
function calibrationOf({
  calibrationFactor: factor,
  calibrationUnits,
  unit,
}: MainHeader): Pick<Acquisition, 'unit' | 'doubtfulCalibration'> {
  if (!factor || factor === 1) return { unit: unit || (calibrationUnits === CALIBRATED ? 'Bq/mL' : null) };
  const isCountRate = !unit || /count|cnts|cps/i.test(unit);
  if (isCountRate && calibrationUnits <= CALIBRATED) return { unit: 'Bq/mL' };
  if (calibrationUnits === CALIBRATED) return { unit };
  const claim = bqPerMl(unit) ? `, though data_units says ${unit}` : '';
  const reason = `The ECAT file's calibration_units is ${calibrationUnits}, not calibrated${claim}, so its calibration factor of ${rounded(factor, 6)} may already be in the values.`;
  return { unit: unit || null, doubtfulCalibration: { factor, reason } };
}

export function acquisitionOf(main: MainHeader, matrices: Matrix[], problems: Problem[]): Acquisition {
  const statedSec = main.halfLifeSec > 0 && Number.isFinite(main.halfLifeSec) ? main.halfLifeSec : null;
  const nuclide = settleNuclide(parseNuclide(main.isotope), statedSec);
  let injectionSec = main.doseStartSec && main.scanStartSec ? main.doseStartSec - main.scanStartSec : null;
  if (injectionSec && Math.abs(injectionSec) > LONGEST_WAIT_HALF_LIVES * (nuclide.halfLifeSec ?? Infinity)) {
    const message = `The dose's time is ${(Math.abs(injectionSec) / 3600).toFixed(1)} h from the scan's, and is ignored.`;
    problems.push({ severity: 'warning', code: 'ecat-dose-time', message });
    injectionSec = null;
  }
  const evidence = evidenceOf(matrices);
  const blank =
    "The ECAT file's corrections were left blank, so it is not known whether the scan is decay-corrected.";
  const acquisition: Acquisition = {
    startSec: matrices.map(({ startSec }) => startSec),
    durationSec: matrices.map(({ durationSec }) => durationSec),
    injectionSec,
    decay: null,
    ...nuclide,
    ...calibrationOf(main),
    tracer: main.tracer || null,
    // The dose is left to the user: the format gives its `dosage` in Bq/cc, which is no unit of a dose.
    weightKg: main.weightKg > 0 ? main.weightKg : undefined,
    timeZero: main.scanStartSec ? wallClock(main.scanStartSec) : null,
    scanner: 'ECAT',
    whyMissing: evidence.flags.length ? undefined : { decay: blank },
  };
  const settled = settleDecay(evidence, acquisition);
  if (settled.remark) problems.push(settled.remark);
  return withDecay(acquisition, evidence, settled);
}
