import type { Acquisition, Corrections } from '../contract/acquisition';
import { InputError, refuseErrors } from '../contract/problem';
import type { CurveTable } from '../contract/study';
import { rounded } from '../format';
import { frameListProblem, ROUNDING_SEC } from './frame-checks';
import { applyCorrections, decayProblems, scaleToInjection } from './timing';
import { unitFactor } from './units';

const DAY_SEC = 86400;
const CLOCKS_AGREE_SEC = 2;

function wallClockOffset(first: Acquisition['timeZero'], second: Acquisition['timeZero']): number | null {
  if (!first || !second) return null;
  const secondsOf = (time: string) => time.split(':').reduce((total, part) => 60 * total + Number(part), 0);
  const withinDay = secondsOf(second.time) - secondsOf(first.time);
  if (first.date && second.date) return withinDay + (Date.parse(second.date) - Date.parse(first.date)) / 1000;
  // Without dates, the nearest day: a run may start after midnight.
  return withinDay - DAY_SEC * Math.round(withinDay / DAY_SEC);
}

/** What is added to the second run's times to put them on the first's clock. */
function clockOffsetSec(first: Acquisition, second: Acquisition): number {
  const byInjection = second.injectionSec === null ? null : first.injectionSec! - second.injectionSec;
  const firstEndSec = first.startSec.at(-1)! + first.durationSec.at(-1)!;
  // A second run often calls its own start the injection, which would lay it over the first.
  const [offset, other = offset] = [byInjection, wallClockOffset(first.timeZero, second.timeZero)].filter(
    (candidate): candidate is number =>
      candidate !== null && second.startSec[0] + candidate >= firstEndSec - ROUNDING_SEC,
  );
  if (offset === undefined) {
    throw new InputError(
      'The second run cannot be placed after the first. Give both a TimeZero, or the second an InjectionStart on its own clock, which is negative where the injection came earlier.',
    );
  }
  if (Math.abs(offset - other) > CLOCKS_AGREE_SEC) {
    throw new InputError(
      `The two runs' TimeZero and InjectionStart disagree by ${rounded(Math.abs(offset - other))} s.`,
    );
  }
  return offset;
}

function toInjection(acquisition: Acquisition): number[] {
  const { scale, doubt } = scaleToInjection(acquisition);
  if (doubt) throw new InputError(`The runs cannot be joined. ${doubt}`);
  return scale;
}

/**
 * Two runs as one acquisition on the first's clock, in its unit and decay state. The second's frames are
 * to be multiplied by `scale`. Applying `corrections` to the result again changes nothing.
 */
export function joinAcquisitions(
  runs: [Acquisition, Acquisition],
  frameCounts: [number, number],
  corrections: Corrections,
): { acquisition: Acquisition; scale: number[] } {
  if (corrections.startSec || corrections.durationSec || corrections.durationsAreEndTimes) {
    throw new InputError('Correct the frame times of each run, with voxkin convert, before joining them.');
  }
  const [first, later] = [applyCorrections(runs[0], corrections), runs[1]];
  refuseErrors([
    ...runs.flatMap((run, at) => frameListProblem(run, frameCounts[at]) ?? []),
    ...decayProblems(first),
  ]);
  const offsetSec = clockOffsetSec(first, later);
  const ownInjectionSec = first.injectionSec! - offsetSec;
  const second = applyCorrections(
    { ...later, halfLifeSec: later.halfLifeSec ?? first.halfLifeSec },
    { ...corrections, injectionSec: ownInjectionSec },
  );
  if (first.nuclide && second.nuclide && first.nuclide !== second.nuclide) {
    throw new InputError(`The first run is of ${first.nuclide}, and the second of ${second.nuclide}.`);
  }
  const factor =
    first.unit && second.unit ? unitFactor(second.unit, first.unit) : first.unit === second.unit && 1;
  if (!factor)
    throw new InputError(
      `The first run is in ${first.unit ?? 'no stated unit'}, and the second in ${second.unit ?? 'no stated unit'}.`,
    );

  const acquisition: Acquisition = {
    ...first,
    halfLifeSec: first.halfLifeSec ?? second.halfLifeSec,
    startSec: [...first.startSec, ...second.startSec.map((start) => start + offsetSec)],
    durationSec: [...first.durationSec, ...second.durationSec],
  };
  const asJoined = toInjection(acquisition).slice(frameCounts[0]);
  return { acquisition, scale: toInjection(second).map((own, i) => (factor * own) / asJoined[i]) };
}

export function joinTables(first: CurveTable, second: CurveTable, corrections: Corrections): CurveTable {
  const lengths: [number, number] = [first.acquisition.startSec.length, second.acquisition.startSec.length];
  const { acquisition, scale } = joinAcquisitions(
    [first.acquisition, second.acquisition],
    lengths,
    corrections,
  );
  const columns = first.columns.map(({ name, values }) => {
    const later = second.columns.find((column) => column.name === name);
    if (!later) throw new InputError(`The second run's table has no column "${name}".`);
    return { name, values: [...values, ...later.values.map((value, i) => value * scale[i])] };
  });
  return { acquisition, columns };
}
