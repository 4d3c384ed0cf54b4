import type { Protocol } from './protocol';

/** What was done to a result's voxels before they were fitted, in a few words each. Every output says it. */
export function processingOf({ denoise, pvc }: Pick<Protocol, 'denoise' | 'pvc'>): string[] {
  return [
    ...(denoise === 'on' ? ['denoised'] : []),
    ...(pvc === 'none' ? [] : [`corrected for partial volume (${pvc.toUpperCase()})`]),
  ];
}
