import { affineFromColumns, compose, eachAxis, transform, type Affine, type Grid, type Vec3 } from './grid';
import { identityTransform, sameSpace, type Space, type Transform } from './space';

/** A rigid movement: turns about the x, y and z axes through some centre, in that order, and then a shift. */
export interface Pose {
  shiftMm: Vec3;
  turnDeg: Vec3;
}

export const UNMOVED: Pose = { shiftMm: [0, 0, 0], turnDeg: [0, 0, 0] };

/** Below this cosine of the turn about y, the turns about x and z are about one axis. */
const LOCKED_COSINE = 1e-8;

export const centreOf = ({ size, voxelToRas }: Grid): Vec3 =>
  transform(
    voxelToRas,
    eachAxis((axis) => (size[axis] - 1) / 2),
  );

const NO_SHIFT: Vec3 = [0, 0, 0];

export const shiftBy = (mm: Vec3) => affineFromColumns([1, 0, 0], [0, 1, 0], [0, 0, 1], mm);
export const scaleBy = (factor: number) =>
  affineFromColumns([factor, 0, 0], [0, factor, 0], [0, 0, factor], NO_SHIFT);

/** About x (nodding), then y, then z. */
export function rotationBy(degrees: Vec3): Affine {
  const cos = degrees.map((angle) => Math.cos((angle * Math.PI) / 180));
  const sin = degrees.map((angle) => Math.sin((angle * Math.PI) / 180));
  const aboutX = affineFromColumns([1, 0, 0], [0, cos[0], sin[0]], [0, -sin[0], cos[0]], NO_SHIFT);
  const aboutY = affineFromColumns([cos[1], 0, -sin[1]], [0, 1, 0], [sin[1], 0, cos[1]], NO_SHIFT);
  const aboutZ = affineFromColumns([cos[2], sin[2], 0], [-sin[2], cos[2], 0], [0, 0, 1], NO_SHIFT);
  return compose(aboutZ, compose(aboutY, aboutX));
}

/** Applies `affine` about `centre`, and then carries that centre to `destination`. */
export function about(centre: Vec3, affine: Affine, destination = centre): Affine {
  const toOrigin = shiftBy(eachAxis((axis) => -centre[axis]));
  return compose(shiftBy(destination), compose(affine, toOrigin));
}

/** The affine p ↦ Rz Ry Rx (p − centre) + centre + shift. */
export function rigidAffine({ shiftMm, turnDeg }: Pose, centre: Vec3): Affine {
  const destination = eachAxis((axis) => centre[axis] + shiftMm[axis]);
  return about(centre, rotationBy(turnDeg), destination);
}

/** The pose from which `rigidAffine` makes a rigid `affine`. Its turn about y lies within ±90°. */
export function poseOf(affine: Affine, centre: Vec3): Pose {
  const cosY = Math.hypot(affine[0][0], affine[1][0]);
  const isLocked = cosY < LOCKED_COSINE;
  const radians = [
    isLocked ? Math.atan2(-affine[1][2], affine[1][1]) : Math.atan2(affine[2][1], affine[2][2]),
    Math.atan2(-affine[2][0], cosY),
    isLocked ? 0 : Math.atan2(affine[1][0], affine[0][0]),
  ];
  const movedCentre = transform(affine, centre);
  return {
    shiftMm: eachAxis((axis) => movedCentre[axis] - centre[axis]),
    // Adding 0 turns −0 into 0.
    turnDeg: eachAxis((axis) => (radians[axis] * 180) / Math.PI + 0),
  };
}

const joins = (candidate: Transform, from: Space, to: Space) =>
  sameSpace(candidate.from, from) && sameSpace(candidate.to, to);

/** What lays an anatomical image over a scan. Until it has been aligned, it lies where its files put it. */
export function anatomyToScan<Known extends Transform>(
  transforms: readonly Known[],
  anatomyId: string,
  scanId: string,
): Known | Transform {
  const from: Space = { kind: 'anatomy', id: anatomyId };
  const to: Space = { kind: 'scan', id: scanId };
  return transforms.find((candidate) => joins(candidate, from, to)) ?? identityTransform(from, to);
}

/** `added` takes the place of any transform between the same two spaces. */
export const withTransform = (transforms: readonly Transform[], added: Transform): Transform[] => [
  ...transforms.filter((candidate) => !joins(candidate, added.from, added.to)),
  added,
];
