import type { Vec3 } from '../imaging/grid';
import type { Problem } from './problem';
import type { Patient } from './study';

/** A series found in a folder. One with an error among its problems cannot be imported. */
export interface SeriesListing {
  /** Not unique in a list: a series with images of several orientations is listed once for each. */
  uid: string;
  number: string;
  modality: string;
  description: string;
  patient: Patient;
  studyDate: string;
  studyDescription: string;
  size: Vec3;
  frameCount: number;
  problems: Problem[];
  files: string[];
}
