// Without a T1 image, the atlas's cortex is a band that holds everyone's folds, and so is too large. A scan shows where
// the folds run, but cannot tell a thin hot sheet from a thicker, cooler one. So the volume is held at the usual one.
import { gather } from '../../imaging/voxel-set';
import type { Territory } from './territory';
import { CORTEX, UNLABELLED, WHITE_MATTER } from './tissues';

/**
 * Of the band's volume. Two adults' cortex had 0.74 and 0.85 of it. The fit misses some folds, and only the core of
 * what it finds has the cortex's own value.
 */
const USUAL_SHARE = 2 / 3;
/**
 * For a cortex that is 1% too large, its neighbours gain a hundredth of this in depth. Both gain alike: if the sulci
 * gained more, the cortex would be pushed into the white matter, which is the hotter in an amyloid-negative scan.
 */
const GAIN_MM = 1.5;

const countOf = (values: Uint8Array, wanted: number) =>
  values.reduce((count, value) => count + Number(value === wanted), 0);

/**
 * Gives what is to be called with each round's owners. It lets white matter and fluid further into the band, or less far.
 * `ofAtlas` holds each voxel's tissue, and `tissues` each territory's.
 */
export function holdCortexVolume(ofAtlas: Uint8Array, tissues: number[], territories: readonly Territory[]) {
  const usualCount = USUAL_SHARE * countOf(ofAtlas, CORTEX);
  const neighbours = territories
    .filter((_, at) => tissues[at] === UNLABELLED || tissues[at] === WHITE_MATTER)
    .map((territory) => ({ ...territory, there: gather(territory.rows, ofAtlas) }));
  return (owners: Uint8Array): void => {
    const gainMm = GAIN_MM * (countOf(owners, tissues.indexOf(CORTEX)) / usualCount - 1);
    for (const { there, depthsMm, expectedMm } of neighbours) {
      for (let at = 0; at < there.length; at++) {
        if (there[at] !== CORTEX) continue;
        depthsMm[at] += gainMm;
        expectedMm[at] += gainMm;
      }
    }
  };
}
