import { Random } from '../../numerics/random';
import { orthonormal, type TemporalBasis } from './temporal-basis';

const SEED = 2015;

/**
 * For each noisy copy of a scan, a direction per component in which the scan has nothing but noise. Each is the
 * component's shape with random signs, so it draws on the same frames: what it finds has the strength and the spatial
 * correlation that the component's own noise has in that place.
 */
export function noiseShapesOfCopies({ shapes }: TemporalBasis, copyCount: number): number[][][] {
  const random = new Random(SEED);
  const sign = () => (random.uniform() < 0.5 ? -1 : 1);
  // The small normal part keeps a shape that lies in one frame from falling onto itself.
  const scrambled = (shape: number[]) => shape.map((value) => sign() * value + 0.01 * random.normal());
  return Array.from({ length: copyCount }, () =>
    orthonormal([...shapes, ...shapes.map(scrambled)]).slice(shapes.length),
  );
}
