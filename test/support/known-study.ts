// A study whose DVR and VT are known, saved in the ways that sites save one, and fitted in this process.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { joinRuns } from '#main/formats/derived-series';
import { openSeries } from '#main/formats/registry';
import { readBloodRecording } from '#main/formats/tables/blood';
import { readCurveTable } from '#main/formats/tables/curve-table';
import { refuseErrors } from '#shared/contract/problem';
import { parseProtocol } from '#shared/contract/stored/protocol';
import { affineFromColumns } from '#shared/imaging/grid';
import { fitCurves } from '#shared/kinetics/fitting/curve-fit';
import { planForTable } from '#shared/kinetics/planning/table-plan';
import { inCommandLineWords, rejectionOf } from './wording';
import { writeDicomSeries } from './dicom-series';
import { writeEcat } from './ecat-file';
import { scratchFolders } from './files';
import { saveNifti } from './nifti';
import { allPlanes } from './small-study';

export const DVR = 2.4;
export const VT = (DVR * 0.5) / 0.14;
export const HALF_LIFE_SEC = 1221.8;
const RATE = Math.LN2 / HALF_LIFE_SEC;
const GRID = {
  size: [2, 2, 2],
  voxelToRas: affineFromColumns([-2, 0, 0], [0, -2, 0], [0, 0, -2], [1, 1, 1]),
};

/** Parent in plasma, in Bq/mL, some seconds after injection. */
export function inputAt(sec) {
  const min = Math.max(sec, 0) / 60;
  return (
    1000 * ((300 * min - 10.5) * Math.exp(-3 * min) + 8 * Math.exp(-0.2 * min) + 2.5 * Math.exp(-0.015 * min))
  );
}
export const parentAt = (sec) => 0.25 + 0.75 * Math.exp(-sec / 900);
export const SAMPLE_SEC = [...Array(60).keys()]
  .map((i) => 5 * i)
  .concat([...Array(111).keys()].map((i) => 300 + 30 * i));

/** One tissue, second by second. */
export function tissue(K1, k2) {
  const curve = [0];
  for (let sec = 0; sec < 3600; sec++) {
    curve.push(curve[sec] * Math.exp(-k2 / 60) + (K1 / 60) * inputAt(sec + 0.5) * Math.exp(-k2 / 120));
  }
  return curve;
}
const TISSUES = [tissue(0.5, 0.14), tissue(0.525, (0.14 * 1.05) / DVR)];

export const DURATIONS = [
  [6, 20],
  [4, 60],
  [3, 180],
  [9, 300],
].flatMap(([count, sec]) => Array(count).fill(sec));
export const startsOf = (durationSec) =>
  durationSec.map((_, i) => durationSec.slice(0, i).reduce((a, b) => a + b, 0));

/**
 * The study on a clock that has the injection at `injectionSec`, with its values decay-corrected to
 * `correctedToSec` on that clock. `frames` picks some of them, and `scale` multiplies each.
 */
export function knownStudy({
  injectionSec = 0,
  correctedToSec = injectionSec,
  durations = DURATIONS,
  frames = [0],
  scale = () => 1,
  timeZero = '10:00:00',
} = {}) {
  const sinceInjection = startsOf(durations).slice(...frames);
  const durationSec = durations.slice(...frames);
  const startSec = sinceInjection.map((sec) => sec + injectionSec);
  const curves = TISSUES.map((curve) =>
    sinceInjection.map((start, i) => {
      let area = 0;
      for (let sec = start; sec < start + durationSec[i]; sec++) area += (curve[sec] + curve[sec + 1]) / 2;
      return (
        (area / durationSec[i]) * Math.exp(RATE * (injectionSec - correctedToSec)) * scale(durationSec[i])
      );
    }),
  );
  const factors = startSec.map(
    (start, i) =>
      (Math.exp(RATE * (start - correctedToSec)) * RATE * durationSec[i]) /
      -Math.expm1(-RATE * durationSec[i]),
  );
  return {
    grid: GRID,
    curves,
    factors,
    planes: startSec.flatMap((_, t) => curves.map((curve) => new Float32Array(4).fill(curve[t]))),
    acquisition: {
      startSec,
      durationSec,
      injectionSec,
      decay: { correctedToSec },
      nuclide: 'C11',
      halfLifeSec: HALF_LIFE_SEC,
      unit: 'Bq/mL',
      tracer: 'Phantom',
      timeZero: { date: '2026-03-01', time: timeZero },
    },
  };
}

export const textOf = (rows) => rows.map((row) => row.join('\t')).join('\n');

/** Call at the top of a test file. Each writer returns the path that a user would give. */
export function knownFiles() {
  const folder = scratchFolders();
  function text(name, content, sidecar?) {
    const path = join(folder(), name);
    writeFileSync(path, content);
    if (sidecar) writeFileSync(path.replace(/\.\w+$/, '.json'), JSON.stringify(sidecar));
    return path;
  }
  return {
    folder,
    text,
    nifti({ grid, planes, acquisition }, fields = {}) {
      const sidecar = {
        Units: 'Bq/mL',
        TracerRadionuclide: 'C11',
        InjectionStart: acquisition.injectionSec,
        FrameTimesStart: acquisition.startSec,
        FrameDuration: acquisition.durationSec,
        ImageDecayCorrected: true,
        ImageDecayCorrectionTime: acquisition.decay.correctedToSec,
        ...fields,
      };
      return saveNifti(
        text('x_pet.nii', '', sidecar),
        grid,
        planes.flatMap((plane) => [...plane]),
      );
    },
    async dicom(study, edit?) {
      const path = folder();
      await writeDicomSeries(path, { ...study, edit });
      return path;
    },
    ecat: (study, edit?) => writeEcat(join(folder(), 'scan.v'), study, edit),
    curves({ acquisition: { startSec, durationSec }, curves }, sidecar?, names = ['reference', 'target']) {
      const rows = startSec.map((start, i) => [
        start,
        start + durationSec[i],
        ...names.map((_, at) => curves[at][i]),
      ]);
      return text('tacs.tsv', textOf([['frame_start', 'frame_end', ...names], ...rows]), sidecar);
    },
    /** Blood on a clock that has the injection at `injectionSec`, corrected to `correctedToSec` on it. */
    blood({ injectionSec = 0, correctedToSec = injectionSec, bids = false } = {}) {
      const factor = Math.exp(RATE * (injectionSec - correctedToSec));
      const rows = SAMPLE_SEC.map((sec) => [sec + injectionSec, factor * inputAt(sec)]);
      return text(
        'blood.tsv',
        textOf([['time', 'input_function [Bq/mL]'], ...rows]),
        bids && { PlasmaAvail: true },
      );
    },
  };
}

async function curvesOfImage(path, secondRun, corrections) {
  const first = await openSeries(path);
  const source = secondRun ? joinRuns(first, await openSeries(secondRun), corrections) : first;
  refuseErrors(source.header.problems);
  const planes = await allPlanes(source);
  const slices = [0, 1].map((k) => planes.filter((_, at) => at % 2 === k).map((plane) => plane[0]));
  // A format may store the slices in either order.
  slices.sort((a, b) => a.at(-1) - b.at(-1));
  const columns = ['reference', 'target'].map((name, at) => ({ name, values: slices[at] }));
  return { table: { acquisition: source.header.acquisition, columns }, problems: source.header.problems };
}

/** The target's VT where blood is given, and otherwise its DVR, with all that the result says. No delay is fitted. */
export async function estimate(
  path,
  { blood = [], referenceTable = '', secondRun = '', plasma = {}, ...corrections } = {},
) {
  const recordings = await Promise.all([blood].flat().map(readBloodRecording));
  const method = recordings.length ? 'ma1' : 'srtm';
  const reference = recordings.length || referenceTable ? [] : ['reference'];
  const protocol = parseProtocol({
    methods: [method],
    tstarMin: recordings.length ? 10 : 'auto',
    reference,
    corrections,
    plasma: { delaySec: 0, ...plasma },
  });
  const { table, problems } = /\.(tsv|csv|txt|dft)$/.test(path)
    ? { table: await readCurveTable(path), problems: [] }
    : await curvesOfImage(path, secondRun, protocol.edits.corrections);
  const inputs = {
    blood: recordings,
    referenceTable: referenceTable ? await readCurveTable(referenceTable) : undefined,
  };
  const plan = planForTable(table, inputs, protocol);
  const { estimates } = fitCurves(plan.setup, method, plan.regionCurves).find(({ name }) =>
    name.startsWith('target'),
  );
  const said = [...problems, ...plan.problems]
    .map((problem) => `${problem.severity}: ${inCommandLineWords(problem)}`)
    .join('\n');
  return { error: recordings.length ? estimates.VT / VT - 1 : estimates.DVR / DVR - 1, said };
}

/** Within 1%, which a clock that is 20 s out does not reach. Answers with what the result says. */
export async function expectRight(path, options?) {
  const { error, said } = await estimate(path, options);
  expect(Math.abs(error)).toBeLessThan(0.01);
  return said;
}

/** `message` is in the command line's words. The cause itself must name no option, since the window shows it too. */
export async function expectRefused(path, options, message) {
  const refusal = estimate(path, options);
  expect(await rejectionOf(refusal)).toMatch(message);
  expect(await refusal.catch((error) => error.message)).not.toContain('--');
}
