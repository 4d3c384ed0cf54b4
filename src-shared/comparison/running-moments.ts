import { voxelCount, type Grid, type Volume } from '../imaging/grid';

/** Each voxel's mean and SD over maps that are added one by one, and not kept. NaN does not count. */
export class RunningMoments {
  private readonly counts: Float32Array;
  private readonly means: Float64Array;
  private readonly squares: Float64Array;

  constructor(private readonly grid: Grid) {
    this.counts = new Float32Array(voxelCount(grid));
    this.means = new Float64Array(voxelCount(grid));
    this.squares = new Float64Array(voxelCount(grid));
  }

  /** Welford's update: mean += δ/n, and squares += δ·(value − new mean). */
  add(values: Float32Array): void {
    const { counts, means, squares } = this;
    for (let at = 0; at < values.length; at++) {
      if (!Number.isFinite(values[at])) continue;
      const step = values[at] - means[at];
      counts[at]++;
      means[at] += step / counts[at];
      squares[at] += step * (values[at] - means[at]);
    }
  }

  /** The mean and the SD are NaN where fewer than `fewest` maps have a value. */
  maps(fewest = 1): Record<'mean' | 'sd' | 'count', Volume> {
    const { grid, counts, means, squares } = this;
    const where = (valueAt: (count: number, at: number) => number) => ({
      grid,
      values: counts.map((count, at) => (count >= fewest ? valueAt(count, at) : NaN)),
    });
    return {
      mean: where((_, at) => means[at]),
      sd: where((count, at) => Math.sqrt(squares[at] / (count - 1))),
      count: { grid, values: counts },
    };
  }
}
