import { planeLength, sameGrid, voxelCount, type Grid, type Samples } from '#shared/imaging/grid';
import { resample, samplesLike } from '#shared/imaging/resample';
import { NiftiWriter } from '#main/formats/nifti/write';
import type { Scan } from '../scan/scan';

/** Writes transaxial slices, in order, as a compressed NIfTI on the input file's own grid. */
export class MapWriter {
  private readonly file: NiftiWriter;
  private readonly grid: Grid;
  private readonly fileGrid: Grid;
  /** Kept whole only where the file's axes are in another order. */
  private whole?: Samples;
  private slice = 0;

  constructor(path: string, { grid, header }: Scan, type: 'float32' | 'uint8', description?: string) {
    this.grid = grid;
    this.fileGrid = header.grid;
    this.file = new NiftiWriter(
      path,
      { grid: header.grid, frameCount: 1, type, sformCode: header.sformCode, description },
      { gzip: true },
    );
  }

  async write(plane: Samples): Promise<void> {
    if (sameGrid(this.grid, this.fileGrid)) return this.file.write(plane);
    this.whole ??= samplesLike(plane, voxelCount(this.grid));
    this.whole.set(plane, this.slice * planeLength(this.grid));
    this.slice++;
  }

  async close(): Promise<void> {
    if (this.whole)
      await this.file.write(
        resample({ grid: this.grid, values: this.whole }, this.fileGrid, { interpolation: 'labels' }).values,
      );
    await this.file.close();
  }

  abandon(): Promise<void> {
    return this.file.abandon();
  }
}
