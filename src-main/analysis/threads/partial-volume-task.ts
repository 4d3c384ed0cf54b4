import { transfersInSlice } from '#shared/restoration/partial-volume/gtm';
import type { BlurModel } from '#shared/restoration/partial-volume/spread';

/** A slice's part of the geometric transfer matrix. */
export const transfers =
  ({ model, isSeen }: { model: BlurModel; isSeen: Uint8Array }) =>
  (slice: number) =>
    transfersInSlice(model, isSeen, slice);
