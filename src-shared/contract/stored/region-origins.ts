import { z } from 'zod';
import { storedRegistration } from './plan';
import { affine, triple } from './document';
import { storedSpace } from './scan';

export const storedWarp = z.object({
  from: storedSpace,
  to: storedSpace,
  affine,
  knots: z.object({ size: triple, voxelToRas: affine }),
  tenthsMm: z.array(z.number()),
});

export const storedRegionOrigins = z.object({
  batches: z.array(
    z.object({
      source: z.enum(['atlas', 'file', 'scan']),
      regionIds: z.array(z.string()),
      registrations: z.array(storedRegistration),
      needsCheck: z.boolean(),
      via: z.object({ from: storedSpace, to: storedSpace, affine }).optional(),
      warp: storedWarp.optional(),
      group: z.string().optional(),
      labelsCopy: z.string().optional(),
      atlasIds: z.array(z.string()).optional(),
      hadNoOwnLabels: z.boolean().optional(),
      laidDigests: z.array(z.string()).optional(),
    }),
  ),
});
