/** A wheel's notch, in the pixels that a touchpad reports. */
const PIXELS_PER_SLICE = 50;

/** Gives a handler that calls `step` once for each notch: with 1 for upwards, and −1 for downwards. */
export function byNotches(step: (by: number) => void): (event: WheelEvent) => void {
  let scrolled = 0;
  return ({ deltaY }) => {
    scrolled += deltaY;
    if (Math.abs(scrolled) < PIXELS_PER_SLICE) return;
    step(-Math.sign(scrolled));
    scrolled = 0;
  };
}
