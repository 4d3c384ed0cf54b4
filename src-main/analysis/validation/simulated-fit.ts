import { HALF_LIFE_SEC } from '#shared/acquisition/nuclides';
import type { Acquisition } from '#shared/contract/acquisition';
import type { BloodRecording } from '#shared/contract/blood';
import type { JobOptions } from '#shared/contract/job';
import type { Protocol } from '#shared/contract/protocol';
import type { SeriesHeader } from '#shared/contract/scan';
import { parseProtocol } from '#shared/contract/stored/protocol';
import { planeLength, voxelCount, type Grid } from '#shared/imaging/grid';
import { setFromMask } from '#shared/imaging/voxel-set';
import {
  FRAMES,
  PLASMA,
  referenceCurve,
  type Binding,
  type TexturedHead,
} from '#shared/simulation/denoising/textured-head';
import { TISSUES } from '#shared/simulation/phantom/tissues';
import { Analyser } from '../fit/analyser';
import { withScan } from '../scan/scan';
import type { SlicePool } from '../threads/pool';

const UNIT = 'kBq/mL';
const toSeconds = (minutes: number) => 60 * minutes;

const ACQUISITION: Acquisition = {
  startSec: FRAMES.startMin.map(toSeconds),
  durationSec: FRAMES.durationMin.map(toSeconds),
  injectionSec: 0,
  decay: { correctedToSec: 0 },
  nuclide: 'C11',
  halfLifeSec: HALF_LIFE_SEC.C11,
  unit: UNIT,
  tracer: null,
  timeZero: null,
};

const BLOOD: BloodRecording = {
  name: 'simulated blood',
  wholeBlood: null,
  plasma: null,
  parentFraction: null,
  inputFunction: { timeSec: PLASMA.timeMin.map(toSeconds), values: PLASMA.values, unit: UNIT },
  decayCorrected: true,
};

/** The main measure's map, and the last of the method's maps, which is its standard error where that is asked for. */
export type Fit = (settings: Partial<Protocol>) => Promise<{ map: Float32Array; last: Float32Array }>;

function sourceOf(grid: Grid, frames: Float32Array[]) {
  const header: SeriesHeader = {
    format: 'NIfTI',
    modality: 'PT',
    name: 'simulated',
    grid,
    frameCount: frames.length,
    acquisition: ACQUISITION,
    patient: null,
    dicom: null,
    problems: [],
  };
  async function* planes() {
    for (const frame of frames)
      for (let start = 0; start < frame.length; start += planeLength(grid))
        yield frame.subarray(start, start + planeLength(grid));
  }
  return { header, files: [], planes };
}

/** Lets `use` fit a simulated scan as any other is fitted, with exact input curves. */
export function withSimulatedScan<T>(
  pool: SlicePool,
  { head, binding, frames }: { head: TexturedHead; binding: Binding; frames: Float32Array[] },
  job: JobOptions,
  use: (fit: Fit) => Promise<T>,
): Promise<T> {
  const { grid } = head;
  const isTissue = head.tissues.map((tissue) => Number(TISSUES[tissue].kind !== 'air'));
  const inputs = {
    regions: [],
    mask: setFromMask(isTissue, grid.size[0]),
    blood: [BLOOD],
    referenceTable: {
      acquisition: ACQUISITION,
      columns: [{ name: 'reference', values: referenceCurve(binding) }],
    },
  };
  return withScan(sourceOf(grid, frames), job, async (scan) => {
    const analyser = new Analyser(pool, scan);
    const fit: Fit = async (settings) => {
      const protocol = parseProtocol({
        motion: 'off',
        kinetics: 'reversible',
        plasma: { delaySec: 0 },
        ...settings,
      });
      const map = new Float32Array(voxelCount(grid));
      const last = new Float32Array(voxelCount(grid));
      let start = 0;
      for await (const [{ values }] of analyser.fitSlices(
        await analyser.prepare(inputs, protocol, job),
        job,
      )) {
        map.set(values[0], start);
        last.set(values.at(-1)!, start);
        start += planeLength(grid);
      }
      return { map, last };
    };
    return use(fit).finally(() => analyser.close());
  });
}
