// The atlas's warp beside a fit's maps, so that they can be taken to template space later.
import { z } from 'zod';
import { TEMPLATE_SPACE } from '#shared/atlas/atlas';
import { storedWarp } from '#shared/contract/stored/region-origins';
import { voxelCount } from '#shared/imaging/grid';
import type { Warp } from '#shared/registration/warp';
import { readJson } from '#main/formats/files/text-file';
import { unreadable } from './fit-info';

export const WARP_ENDING = `from-${TEMPLATE_SPACE.id}_to-pet_xfm.json`;

const warpFileSchema = z.object({
  Version: z.literal(1),
  Warp: storedWarp.refine(({ knots, tenthsMm }) => tenthsMm.length === 3 * voxelCount(knots)),
});

/** The window's id for the scan is left out, so that both front ends write the same. */
export const warpFileText = (warp: Warp) =>
  `${JSON.stringify({ Version: 1, Warp: { ...warp, to: { kind: 'scan', id: 'pet' } } })}\n`;

export async function readWarp(path: string): Promise<Warp> {
  const file = warpFileSchema.safeParse(await readJson(path)).data;
  if (!file) throw unreadable(path);
  return file.Warp;
}
