import { median } from 'simple-statistics';
import { invert, transform, type Affine, type Grid, type Vec3 } from '../imaging/grid';
import { shiftBy } from '../imaging/pose';
import { indicesInView, meanDistanceMm, movePoints } from './points';
import { percent } from '../text/format';
import { judge, type Quality } from './quality';
import { octantsOf, refinePose, sharedPoints, type RigidLevel } from './rigid-fit';

export interface RigidMeasures {
  /** How far a typical eighth of the head moves when it is registered by itself. */
  disagreementMm: number;
  /** The mutual information of the two images, in nats, in the third poorest eighth. */
  information: number;
  /** The share of either head's middle, where its brain is, that the other image sees; the lower of the two. */
  coverage: number;
}

export type RigidQuality = Quality<RigidMeasures>;

/** 1 for no distance, and a half at the distance that is doubtful. */
export const scoreOfDistance = (mm: number, doubtfulMm: number) => 1 / (1 + (mm / doubtfulMm) ** 2);

export const DISAGREEMENT_MM = { doubtful: 2, failed: 3 };

/**
 * Mutual information depends on the tracer and the noise, so its value says little. But one head is rigid:
 * each part of it, registered alone, stays where the whole put it. The parts of two heads do not.
 */
export function registerByParts(level: RigidLevel, pose: Affine) {
  const parts = octantsOf(sharedPoints(level, pose)).map((fixed) => ({ ...level, fixed, byOctants: false }));
  const fits = parts.map((part) => refinePose(part, pose));
  const distances = parts.map((part, at) => meanDistanceMm(pose, fits[at].affine, part.fixed.points) || 0);
  const informations = fits.map(({ information }) => information).sort((a, b) => a - b);
  return {
    disagreementMm: median(distances),
    // A lesion or a removed face may empty two parts. Half a head empties four.
    information: informations[2],
  };
}

const BRAIN_RADIUS_MM = 68;

/** The share of a ball of a brain's size, about `centre`, that lies in a grid's field of view. */
function shareInView(centre: Vec3, grid: Grid): number {
  const offsets = Array.from({ length: 20 }, (_, step) => ((step + 0.5) / 10 - 1) * BRAIN_RADIUS_MM);
  const ball = offsets
    .flatMap((x) => offsets.flatMap((y) => offsets.map((z) => [x, y, z])))
    .filter((offset) => Math.hypot(...offset) < BRAIN_RADIUS_MM);
  const points = movePoints(shiftBy(centre), Float32Array.from(ball.flat()));
  return indicesInView(points, grid).length / ball.length;
}

/** An image's field of view, and the centre of the head in it. */
export interface HeadInView {
  grid: Grid;
  centre: Vec3;
}

export function judgePose(
  level: RigidLevel,
  pose: Affine,
  fixed: HeadInView,
  moving: HeadInView,
): RigidQuality {
  const { disagreementMm, information } = registerByParts(level, pose);
  const coverage = Math.min(
    shareInView(transform(pose, fixed.centre), moving.grid),
    shareInView(transform(invert(pose), moving.centre), fixed.grid),
  );
  const score = scoreOfDistance(disagreementMm, DISAGREEMENT_MM.doubtful);
  return judge(score, { disagreementMm, information, coverage }, [
    {
      code: 'different-head',
      value: disagreementMm,
      ...DISAGREEMENT_MM,
      message: `The two images do not seem to show the same head: its parts disagree by ${disagreementMm.toFixed(1)} mm.`,
    },
    {
      code: 'partial-head',
      value: coverage,
      doubtful: 0.75,
      failed: 0.62,
      message: `One image holds only about ${percent(coverage)} of the brain that the other shows.`,
    },
    {
      code: 'not-a-brain',
      value: information,
      doubtful: 0.2,
      failed: 0.1,
      message: 'In a large part of the head, the two images have nothing in common.',
    },
  ]);
}
