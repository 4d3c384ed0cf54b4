import type { JobOptions } from '#shared/contract/job';
import type { FitSetup } from '#shared/contract/results';
import { planeLength } from '#shared/imaging/grid';
import { sampleSlices } from '#shared/imaging/sample-slices';
import { countVoxels, setFromMask, sliceOfSet } from '#shared/imaging/voxel-set';
import { Random } from '#shared/numerics/random';
import { Scorer, type MethodScore } from '#shared/trust/advice';
import type { SimulatedCopy } from '#shared/trust/simulated-copy';
import { openScratchFile } from '#main/formats/files/scratch-file';
import { denoiseScan } from '../denoising/denoised-scan';
import type { FittedStack } from '../threads/fitted-curves';
import type { SlicePool } from '../threads/pool';

const SIMULATED_VOXELS = 100_000;
const MOST_ROUNDS = 8;

interface Trial {
  setup: FitSetup;
  methodIds: string[];
  canDenoise: boolean;
}

/** Lays one noisy copy on disk, as a scan is. */
async function withNoisyCopy(
  copy: SimulatedCopy,
  seed: number,
  { signal, onProgress }: JobOptions,
  use: (stack: FittedStack) => Promise<void>,
): Promise<void> {
  const frameIndices = [...copy.tissues[0].curve.keys()];
  const file = await openScratchFile();
  try {
    let done = 0;
    for (const frame of copy.frames(new Random(seed))) {
      signal?.throwIfAborted();
      await file.writeFile(new Uint8Array(frame.buffer));
      done++;
      onProgress?.('Simulating the scan', done / frameIndices.length);
    }
    const voxels = { file: file.fd, byteOffset: 0 };
    await use({ grid: copy.tissueOf.grid, voxels, frameIndices, decayScale: frameIndices.map(() => 1) });
  } finally {
    await file.close();
  }
}

/** Fits noisy copies with every method, as they are and denoised. Gives the scores, and how many voxels each rests on. */
export async function tryMethods(
  pool: SlicePool,
  copy: SimulatedCopy,
  { setup, methodIds, canDenoise }: Trial,
  job: JobOptions,
): Promise<{ scores: MethodScore[]; voxelCount: number }> {
  const { grid, values: tissueOf } = copy.tissueOf;
  const head = setFromMask(tissueOf.map(Math.sign), grid.size[0]);
  const isScored = Uint8Array.of(0, ...copy.tissues.map(({ scored }) => Number(scored)));
  const scored = setFromMask(
    tissueOf.map((tissue) => isScored[tissue]),
    grid.size[0],
  );
  const share = SIMULATED_VOXELS / countVoxels(scored);
  const rounds = Math.min(MOST_ROUNDS, Math.ceil(share));
  const slices = sampleSlices(scored, grid, Math.ceil(Math.min(2, share) * grid.size[2]));
  const items = slices.map((slice) => ({ slice, mask: sliceOfSet(head, grid, slice) }));
  const truth = copy.truth();
  const [asItIs, afterDenoising] = [false, true].map((denoised) =>
    methodIds.map((methodId) => new Scorer({ methodId, denoised }, isScored.length)),
  );

  async function fitAndScore(stack: FittedStack, scorers: Scorer[]) {
    const fitted = pool.map('fit', { stack, setup, methodIds }, items, {
      ...job,
      stage: 'Trying the methods',
    });
    let done = 0;
    for await (const methods of fitted) {
      const start = slices[done] * planeLength(grid);
      methods.forEach(({ values: [estimates] }, method) => {
        for (let v = 0; v < estimates.length; v++)
          if (isScored[tissueOf[start + v]])
            scorers[method].add(tissueOf[start + v], estimates[v], truth[start + v]);
      });
      done++;
    }
  }

  for (let round = 0; round < rounds; round++) {
    await withNoisyCopy(copy, round, job, async (stack) => {
      await fitAndScore(stack, asItIs);
      if (!canDenoise) return;
      const { components } = await denoiseScan(
        pool,
        stack,
        { head, strays: new Uint32Array(), frames: setup.frames },
        job,
      );
      await fitAndScore({ ...stack, denoised: components }, afterDenoising);
    });
  }
  const inOneRound = slices.reduce((total, slice) => total + countVoxels(sliceOfSet(scored, grid, slice)), 0);
  const scorers = canDenoise ? [...asItIs, ...afterDenoising] : asItIs;
  return { scores: scorers.map((scorer) => scorer.score()), voxelCount: rounds * inOneRound };
}
