import type { JobOptions } from '#shared/contract/job';
import type { SeriesHeader } from '#shared/contract/scan';

/** An image series whose header has been read. Every format gives one. */
export interface SeriesSource {
  header: SeriesHeader;
  /** Every file that the header and voxels come from, for checksums. */
  files: string[];
  /**
   * The rescaled values on `header.grid`, a slice at a time: all slices of the first frame, then the
   * next frame's. Decay correction is left as stored. An array is valid until the next is asked for.
   */
  planes(): AsyncIterable<Float32Array>;
  /** Set where a file already holds exactly those planes as little-endian float32. */
  float32At?: { file: string; byteOffset: number };
  /** The step between neighbouring values, where they are stored as integers. */
  valueStep?: number;
}

export interface SeriesFormat {
  name: string;
  claims(path: string): Promise<boolean>;
  open(path: string, options?: OpenOptions): Promise<SeriesSource>;
}

export interface OpenOptions extends JobOptions {
  /** Picks one series where a folder holds several: its UID or its number. */
  series?: string;
  /** An MR or CT image is wanted, so the folder's only PET is not what is meant. */
  isAnatomy?: boolean;
}
