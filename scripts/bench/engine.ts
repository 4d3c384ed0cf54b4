import { Analyser } from '#main/analysis/fit/analyser';
import { SlicePool } from '#main/analysis/threads/pool';
import { withScan, type Scan } from '#main/analysis/scan/scan';
import type { SeriesSource } from '#main/formats/source';
import { everyFrame } from '#shared/acquisition/timing';
import { parseProtocol } from '#shared/contract/stored/protocol';
import { rounded } from '#shared/text/format';
import { affineFromColumns, planeGrid, planeLength, voxelCount, type Grid } from '#shared/imaging/grid';
import { wholeGrid } from '#shared/imaging/voxel-set';
import { convolveOverFrames } from '#shared/kinetics/models/sampled-curve';
import { scaled } from '#shared/numerics/vectors';
import { C11_HALF_LIFE_MIN, fineCurve, SEO_FRAMES, seoPlasma } from '#shared/simulation/inputs';
import { noiseShape } from '#shared/simulation/noise';
import { Random } from '#shared/numerics/random';
import { atLeast, atMost, bestSeconds, leftOut, memoryRow, run, type Row } from './measure';
import { NUMPY_SCRIPTS, obstacle, PYTHON } from './real-head';

const TIMES_BASELINE = { 'mtls1-sc': 60, 'lls-sc': 30, mrtm2: 30, median: 30, bfm: 100 };
const METHODS = [...Object.keys(TIMES_BASELINE), 'srtm'];
const ROUNDS = 30;

// The curves, noise and settings are the baseline's.
const grid: Grid = {
  size: [125, 125, 32],
  voxelToRas: affineFromColumns([1.4, 0, 0], [0, 1.4, 0], [0, 0, 2], [0, 0, 0]),
};
const plasma = fineCurve(seoPlasma, SEO_FRAMES);
const reference = scaled(convolveOverFrames(plasma, 0.141, SEO_FRAMES), 0.5);
const clean = scaled(convolveOverFrames(plasma, 0.063, SEO_FRAMES), 0.4575);
const acquisition = {
  startSec: scaled(SEO_FRAMES.startMin, 60),
  durationSec: scaled(SEO_FRAMES.durationMin, 60),
  injectionSec: 0,
  decay: { correctedToSec: 0 },
  nuclide: null,
  halfLifeSec: null,
  unit: null,
  tracer: null,
  timeZero: null,
};

const source: SeriesSource = {
  header: {
    format: 'NIfTI',
    modality: 'PT',
    name: 'bench',
    grid,
    frameCount: clean.length,
    acquisition,
    patient: null,
    dicom: null,
    problems: [],
  },
  files: [],
  async *planes() {
    const random = new Random(0);
    const noise = new Float32Array(planeLength(grid));
    for (const [frame, sd] of noiseShape(SEO_FRAMES, clean, C11_HALF_LIFE_MIN).entries()) {
      for (let slice = 0; slice < grid.size[2]; slice++) {
        random.fillNormal(noise);
        yield noise.map((deviate) => clean[frame] + 0.5 * sd * deviate);
      }
    }
  },
};

async function fitter(pool: SlicePool, study: Scan, method: string) {
  const analyser = new Analyser(pool, study);
  const tstarMin = method === 'median' ? 10 : 'auto';
  const protocol = parseProtocol({
    methods: [method],
    mask: 'none',
    k2ref: 0.141,
    tstarMin,
    settings: { max: 30 },
  });
  const referenceTable = { acquisition, columns: [{ name: 'reference', values: reference }] };
  const prepared = await analyser.prepare({ regions: [], referenceTable }, protocol);
  return async () => {
    const slices = [];
    for await (const planes of analyser.fitSlices(prepared)) slices.push(planes);
  };
}

async function timeMethods(study: Scan, [two, oneAlone, twoAlone]: SlicePool[]) {
  const { stack, slices } = new Analyser(two, study).survey(everyFrame({}));
  const sets = [wholeGrid(planeGrid(grid))];
  const work: Record<string, () => unknown> = {
    onePass: () =>
      two.collect(
        'totals',
        stack,
        slices.map((slice) => ({ slice, sets })),
      ),
    // Threads that have run other methods are compiled differently, so these two have their own.
    oneThread: await fitter(oneAlone, study, 'mtls1-sc'),
    twoThreads: await fitter(twoAlone, study, 'mtls1-sc'),
  };
  for (const method of METHODS) work[method] = await fitter(two, study, method);
  return bestSeconds(ROUNDS, work);
}

/** Whole maps of 500,000 voxels × 44 frames, from a file in the page cache. */
export async function engineRows(): Promise<Row[]> {
  const reason = obstacle();
  if (reason) leftOut(reason);
  const baseline = reason
    ? null
    : (JSON.parse(run(PYTHON, '-B', `${NUMPY_SCRIPTS}/bench.py`).stdout) as Record<string, number>);
  const pools = [2, 1, 2].map((threads) => new SlicePool(threads));
  const seconds = await withScan(source, {}, (study) => timeMethods(study, pools));
  await Promise.all(pools.map((pool) => pool.close()));
  const rate = (method: string) => voxelCount(grid) / seconds[method];
  const millions = (method: string) => `${rounded(rate(method) / 1e6)} million voxels/s`;

  const againstBaseline = Object.entries(baseline ? TIMES_BASELINE : {}).map(([method, least]): Row => {
    const ratio = rate(method) / baseline![method];
    return {
      work: `\`${method}\` against NumPy`,
      measured: `${rounded(ratio)}×`,
      target: atLeast(ratio, least),
    };
  });
  const againstMemory = METHODS.map((method): Row => ({
    work: `\`${method}\` against one pass over its bytes`,
    measured: `${rounded(seconds[method] / seconds.onePass, 2)}× the time (${millions(method)})`,
    target: method === 'mtls1-sc' ? atMost(seconds[method] / seconds.onePass, 6) : null,
  }));
  const overBfm = seconds.srtm / seconds.bfm;
  const speedUp = seconds.oneThread / seconds.twoThreads;
  return [
    ...againstBaseline,
    { work: '`srtm` against `bfm`', measured: `${rounded(overBfm)}× the time`, target: atMost(overBfm, 3) },
    {
      work: '`mtls1-sc`, two threads against one',
      measured: `${rounded(speedUp)}×`,
      target: atLeast(speedUp, 1.7),
    },
    ...againstMemory,
    memoryRow('Peak memory of the rows above', 1024 * process.resourceUsage().maxRSS),
  ];
}
