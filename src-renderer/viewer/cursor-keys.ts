import { PLANES, type Plane } from '#shared/display/planes';

interface Steerable {
  plane: Plane;
  step(axis: 0 | 1 | 2, by: number): void;
}

/** The arrows move the crosshairs within the plane, and Page Up and Page Down through it. */
export function moveByKey(event: KeyboardEvent, view: Steerable): void {
  const { across, down, through } = PLANES[view.plane];
  // Down the screen is towards the back in the axial plane, and towards the feet in the others.
  const downwards = down === 2 ? -1 : 1;
  const moves: Record<string, Parameters<Steerable['step']>> = {
    ArrowLeft: [across, -1],
    ArrowRight: [across, 1],
    ArrowUp: [down, -downwards],
    ArrowDown: [down, downwards],
    PageUp: [through, 1],
    PageDown: [through, -1],
  };
  if (!moves[event.key]) return;
  event.preventDefault();
  view.step(...moves[event.key]);
}
