import type { Command } from 'commander';
import type { Acquisition } from '#shared/contract/acquisition';
import { InputError, refuseErrors, type Problem } from '#shared/contract/problem';
import { withWordedRemedy } from '#shared/contract/remedy-options';
import type { SeriesHeader } from '#shared/contract/scan';
import { rounded } from '#shared/text/format';
import { spacingMm } from '#shared/imaging/grid';
import { orientationCode } from '#shared/imaging/orientation';
import { blankFrameProblems, errorOf } from '#shared/acquisition/frame-checks';
import { applyCorrections, checkAcquisition } from '#shared/acquisition/timing';
import type { SeriesSource } from '#main/formats/source';
import { jsonText } from '#main/formats/files/text-file';
import { openLocation } from '#main/operations/open-scan';
import { addScanOptions, correctionsOf, locationOf, type ScanFlags } from '../scan-options';
import { aligned, describeProblem, printable, progressReporter } from '../terminal';

const UNKNOWN = 'not stated';

/** Reads every voxel, which is the only way to find some kinds of damage. */
async function readVoxels(source: SeriesSource): Promise<{ frameMeans: number[]; problems: Problem[] }> {
  const { frameCount, grid } = source.header;
  const sums = new Float64Array(frameCount);
  const counts = new Float64Array(frameCount);
  let index = 0;
  let missing = 0;
  try {
    for await (const plane of source.planes()) {
      let sum = 0;
      let count = 0;
      for (let at = 0; at < plane.length; at++) {
        if (!Number.isFinite(plane[at])) continue;
        sum += plane[at];
        count++;
      }
      const frame = Math.floor(index / grid.size[2]);
      index++;
      sums[frame] += sum;
      counts[frame] += count;
      missing += plane.length - count;
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { frameMeans: [], problems: [{ ...errorOf('unreadable', error.message), remedy: error.remedy }] };
  }
  const message = `${missing} stored values are NaN or infinite; their voxels get no estimate.`;
  return {
    frameMeans: Array.from(sums, (sum, frame) => sum / counts[frame]),
    problems: missing ? [{ severity: 'note', code: 'non-finite', message }] : [],
  };
}

function describeDecay({ decay, injectionSec, decayConflict }: Acquisition): string {
  if (decayConflict) return 'stated in ways that conflict';
  if (decay === null) return UNKNOWN;
  if (decay === 'none') return 'not corrected';
  if (decay.correctedToSec === null) return 'corrected, to a time that is not stated';
  return `corrected to ${decay.correctedToSec === injectionSec ? 'the injection' : `${rounded(decay.correctedToSec, 7)} s`}`;
}

function describe(
  { format, modality, grid, frameCount, acquisition, patient, problems }: SeriesHeader,
  frameMeans: number[],
): string {
  const { startSec, durationSec, injectionSec, nuclide, halfLifeSec, timeZero, doseMbq, weightKg } =
    acquisition;
  const facts = [
    ['Format', [format, modality].join(' ').trim()],
    ...(patient ? [['Patient', `${patient.name} (${patient.id})`]] : []),
    [
      'Voxels',
      `${grid.size.join(' × ')} of ${spacingMm(grid)
        .map((mm) => rounded(mm, 4))
        .join(' × ')} mm, axes ${orientationCode(grid)}`,
    ],
    ['Frames', String(frameCount)],
    ['Tracer', acquisition.tracer ?? UNKNOWN],
    [
      'Nuclide',
      `${nuclide ?? UNKNOWN}${halfLifeSec ? `, half-life ${rounded(halfLifeSec / 60, 4)} min` : ''}`,
    ],
    ['Unit', acquisition.unit ?? UNKNOWN],
    ['Time zero', timeZero ? `${timeZero.date ?? ''} ${timeZero.time}`.trim() : UNKNOWN],
    ['Injection', injectionSec === null ? UNKNOWN : `at ${rounded(injectionSec, 7)} s`],
    ['Decay', describeDecay(acquisition)],
    ...(doseMbq ? [['Dose', `${rounded(doseMbq, 4)} MBq`]] : []),
    ...(weightKg ? [['Weight', `${rounded(weightKg, 4)} kg`]] : []),
  ];
  const frames = startSec.map((start, i) => [
    String(i + 1),
    rounded(start, 7),
    rounded(durationSec[i], 7),
    rounded(frameMeans[i], 5),
  ]);
  const table = frames.length
    ? [aligned([['Frame', 'Start (s)', 'Duration (s)', 'Mean as stored'], ...frames])]
    : [];
  return [aligned(facts), ...table, problems.map(describeProblem).join('\n') || 'No problems found.'].join(
    '\n\n',
  );
}

async function inspect(path: string, flags: ScanFlags & { json?: boolean }): Promise<void> {
  const corrections = correctionsOf(flags);
  const source = await openLocation(locationOf(path, flags, corrections), { onProgress: progressReporter() });
  const { modality, frameCount, grid } = source.header;
  const acquisition = applyCorrections(source.header.acquisition, corrections);
  const { frameMeans, problems: ofVoxels } = await readVoxels(source);
  const found = [
    ...source.header.problems,
    ...ofVoxels,
    ...blankFrameProblems(frameMeans, [...frameMeans.keys()]),
    ...((modality ?? 'PT') === 'PT' ? checkAcquisition(acquisition, frameCount) : []),
  ];
  const problems = [...new Map(found.map((problem) => [problem.message, problem])).values()];
  const header = { ...source.header, acquisition, problems };
  const derived = { voxelSizeMm: spacingMm(grid), orientation: orientationCode(grid), frameMeans };
  process.stdout.write(
    flags.json
      ? jsonText({ ...header, problems: problems.map(withWordedRemedy), ...derived })
      : `${printable(describe(header, frameMeans))}\n`,
  );
  refuseErrors(problems);
}

export function define(command: Command): void {
  command
    .description('show what was understood of a scan, and every problem found')
    .option('--json', 'print JSON');
  addScanOptions(command).action(inspect);
}
