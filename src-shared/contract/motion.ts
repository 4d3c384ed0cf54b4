import type { Affine } from '../imaging/grid';

/** The head in one frame, against the pose to which the scan is aligned. */
export interface FramePose {
  /** Takes a point of the resting head to where it lies in this frame. */
  pose: Affine;
  /** A shift of the head's centre along R, A and S in mm, and then a rotation vector about it in radians. */
  parameters: number[];
  /** The mean over the head. */
  displacementMm: number;
  errorMm: number;
  /** Whether the displacement stands out from its error. */
  moved: boolean;
}

/** How the head moved in the scan that was taken, whichever frames were fitted. */
export interface Motion {
  /** For each of `poses`, its frame's index in the file. */
  frameIndices: number[];
  poses: FramePose[];
  /** The indices of the frames that were realigned. All others are fitted as they were read. */
  realigned: number[];
  /**
   * From the pose in which the head lay longest to that of the fit, where they differ: because the labels lie in
   * another, or the fitted frames do and are not realigned.
   */
  fromResting?: Affine;
}
