// The filters that the denoiser is compared with.
import { addTo } from '../../imaging/coarse-series';
import { blur } from '../../imaging/gaussian';
import type { Grid } from '../../imaging/grid';

function blurred(grid: Grid, image: Float32Array, fwhmMm: number): Float32Array {
  const values = image.slice();
  blur({ grid, values }, fwhmMm);
  return values;
}

export const gaussianFiltered = (grid: Grid, frames: Float32Array[], fwhmMm: number) =>
  frames.map((frame) => blurred(grid, frame, fwhmMm));

/** HYPR-LR (Christian 2010): `composite · blur(frame) / blur(composite)`, with the whole scan's sum as composite. */
export function hyprFiltered(grid: Grid, frames: Float32Array[], durations: number[], fwhmMm: number) {
  const composite = new Float32Array(frames[0].length);
  frames.forEach((frame, at) => addTo(composite, durations[at], frame));
  const smooth = blurred(grid, composite, fwhmMm);
  return gaussianFiltered(grid, frames, fwhmMm).map((frame) => {
    for (let v = 0; v < frame.length; v++)
      frame[v] = smooth[v] > 0 ? (frame[v] * composite[v]) / smooth[v] : 0;
    return frame;
  });
}
