import type { Vec3 } from '../../imaging/grid';

/** The approximate distance in mm from a point to a solid: negative inside it. */
export type Shape = (x: number, y: number, z: number) => number;

/** `Math.hypot` is several times slower. */
export const norm = (x: number, y: number, z = 0) => Math.sqrt(x * x + y * y + z * z);

/** `lean` is how far the solid's long axis moves in x and z for each mm forwards. */
export function ellipsoid([cx, cy, cz]: Vec3, [rx, ry, rz]: Vec3, lean = { x: 0, z: 0 }): Shape {
  return (x, y, z) => {
    const u = (x - cx - lean.x * (y - cy)) / rx;
    const v = (y - cy) / ry;
    const w = (z - cz - lean.z * (y - cy)) / rz;
    const scaled = norm(u, v, w);
    return scaled ? (scaled * (scaled - 1)) / norm(u / rx, v / ry, w / rz) : -Math.min(rx, ry, rz);
  };
}

/** A tube through points, with a radius at each. */
export function tube(...knots: [x: number, y: number, z: number, radius: number][]): Shape {
  const segments = knots.slice(1).map((to, i) => {
    const [x, y, z, radius] = knots[i];
    const [dx, dy, dz, widening] = to.map((value, axis) => value - knots[i][axis]);
    return { x, y, z, radius, dx, dy, dz, widening, square: dx * dx + dy * dy + dz * dz };
  });
  return (x, y, z) => {
    let nearest = Infinity;
    for (const s of segments) {
      const projected = ((x - s.x) * s.dx + (y - s.y) * s.dy + (z - s.z) * s.dz) / s.square;
      const along = Math.min(1, Math.max(0, projected));
      const toAxis = norm(x - s.x - along * s.dx, y - s.y - along * s.dy, z - s.z - along * s.dz);
      nearest = Math.min(nearest, toAxis - s.radius - along * s.widening);
    }
    return nearest;
  };
}

/** The lesser of two distances, with the corner between them rounded over `widthMm`. */
export function smoothMin(a: number, b: number, widthMm: number): number {
  const overlap = Math.max(widthMm - Math.abs(a - b), 0);
  return Math.min(a, b) - (overlap * overlap) / (4 * widthMm);
}
