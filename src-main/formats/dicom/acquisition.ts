import type { Acquisition } from '#shared/contract/acquisition';
import type { Problem } from '#shared/contract/problem';
import { decayFactor } from '#shared/kinetics/nuclides';
import { wallClock } from '../wall-clock';
import { DAY_SEC } from './clock';
import { decayStateOf, scanStart, seriesMoment, type DecayState } from './decay';
import { clockDisagreementSec, frameStarts } from './frame-starts';
import { earliest, titleOf, type Arranged } from './frames';
import type { Slice } from './slices';
import { injectionOf, tracerOf } from './tracer';

export interface Timed {
  acquisition: Acquisition;
  /** What brings an image of a frame to the decay state that `acquisition` declares. Mostly 1. */
  decayScale(slice: Slice, frame: number): number;
}

/** Beyond this, the slices of a frame were acquired at different bed positions. */
const SIMULTANEOUS_SEC = 5;

const toMicroseconds = (sec: number) => Math.round(sec * 1e6) / 1e6 + 0;

/** How much later than the first image of its frame an image started. */
function lagSec(slice: Slice, first: Slice): number {
  const byClock = (slice.acquiredSec ?? 0) - (first.acquiredSec ?? 0);
  return byClock || (slice.referenceSec ?? 0) - (first.referenceSec ?? 0);
}

/** For each frame, the decay state of the series that it came from. */
function decayStates(
  parts: readonly Arranged[],
  leads: Slice[],
  starts: number[],
  known: { injectionSec: number | null; halfLifeSec: number | null },
  problems: Problem[],
): DecayState[] {
  let next = 0;
  const states = parts.flatMap(({ attributes, frames: own }, index) => {
    const first = next;
    const frames = own.map(() => ({
      startSec: starts[next],
      durationSec: leads[next].durationSec ?? 0,
      decayFactor: leads[next++].decayFactor,
    }));
    const scanStartSec = scanStart(attributes, leads[first], starts[first], known.halfLifeSec);
    const state = decayStateOf(attributes, { frames, scanStartSec, ...known }, index ? [] : problems);
    return own.map(() => state);
  });
  if (states.every(({ reference, confirmed }) => confirmed || reference === states[0].reference))
    return states;
  // Frames saved as separate series get separate times, but reference times on one clock show one scan.
  if (clockDisagreementSec(leads, known.halfLifeSec) === 0) return states.map(() => states[0]);
  const message =
    'No decay factors are stored, so each series is taken to be corrected to its own start, as it declares. ' +
    'Check that the curves have no steps.';
  problems.push({ severity: 'warning', code: 'dicom-decay-per-series', message });
  return states;
}

/** The timing and activity of consecutive PET series. Second 0 is the start of the scan. */
export function acquisitionOf(parts: readonly Arranged[], problems: Problem[]): Timed {
  const { attributes } = parts[0];
  const frames = parts.flatMap((part) => part.frames);
  const leads = frames.map(earliest);
  const { unit } = leads[0];
  const tracer = tracerOf(attributes);
  const { halfLifeSec } = tracer;
  const untimed = { startSec: [], durationSec: [], injectionSec: null, decay: null, timeZero: null };
  const isPet = attributes.code('Modality') === 'PT';
  const starts = isPet ? frameStarts(leads, halfLifeSec, seriesMoment(attributes), problems) : null;
  if (!starts) return { acquisition: { ...untimed, ...tracer, unit }, decayScale: () => 1 };

  const zeroSec = scanStart(attributes, leads[0], starts[0], halfLifeSec);
  const injectionSec = injectionOf(attributes, starts[0], problems);
  const states = decayStates(parts, leads, starts, { injectionSec, halfLifeSec }, problems);
  // An SUV is a share of the dose decayed alike, so it must not be corrected a second time.
  const isSuv = Boolean(unit?.startsWith('SUV')) && typeof states[0].reference === 'number';
  const reference = isSuv ? (injectionSec ?? states[0].reference) : states[0].reference;

  const isMultiBed = frames.some((frame, t) =>
    frame.some((slice) => lagSec(slice, leads[t]) > SIMULTANEOUS_SEC),
  );
  if (isMultiBed && frames.length > 1 && !problems.some(({ severity }) => severity === 'error')) {
    const message =
      `The slices of one frame of ${titleOf(parts[0])} were acquired at different times. ` +
      'Dynamic scans of several bed positions are not supported.';
    problems.push({ severity: 'error', code: 'dicom-multi-bed', message });
  }

  const decayScale = (slice: Slice, t: number) => {
    const own = states[t].reference;
    if (!halfLifeSec || isSuv) return 1;
    if (typeof own === 'number' && typeof reference === 'number')
      return 2 ** ((own - reference) / halfLifeSec);
    if (own !== 'none' || !isMultiBed) return 1;
    return (
      decayFactor(lagSec(slice, leads[t]), slice.durationSec ?? 0, halfLifeSec) /
      decayFactor(0, leads[t].durationSec ?? 0, halfLifeSec)
    );
  };
  if (frames.some((frame, t) => frame.some((slice) => decayScale(slice, t) !== 1))) {
    const message = 'Images with different decay references were brought to that of the first.';
    problems.push({ severity: 'note', code: 'dicom-decay-aligned', message });
  }

  const sinceZero = (sec: number) => toMicroseconds(sec - zeroSec);
  const { date, time } = wallClock(zeroSec);
  const acquisition = {
    startSec: starts.map(sinceZero),
    durationSec: leads.flatMap(({ durationSec }) => durationSec ?? []),
    injectionSec: injectionSec === null ? null : sinceZero(injectionSec),
    decay: typeof reference === 'number' ? { correctedToSec: sinceZero(reference) } : reference,
    ...tracer,
    unit,
    timeZero: { date: Math.abs(zeroSec) < 2 * DAY_SEC ? null : date, time },
  };
  return { acquisition, decayScale };
}
