import type { Drawing } from '../regions/drawing.svelte';
import type { Scene } from '../scene/scene.svelte';
import { TURN_STEP_DEG } from '../scene/viewer.svelte';
import { moveByKey } from './cursor-keys';

const ZOOM_STEP = 1.25;

function actionsOf({ viewer, slicing }: Scene, drawing: Drawing): Record<string, () => unknown> {
  if (viewer.layout === 'mosaic') return { Enter: () => viewer.show('planes') };
  if (viewer.layout === 'projection') {
    return {
      ArrowLeft: () => viewer.turnBy(TURN_STEP_DEG),
      ArrowRight: () => viewer.turnBy(-TURN_STEP_DEG),
      ' ': () => (viewer.isTurning = !viewer.isTurning),
    };
  }
  const zoom = (factor: number) => {
    const scale = (slicing.cameras[viewer.plane]?.scale ?? viewer.fittingScales[viewer.plane]) * factor;
    const anchorWorld = slicing.space.toWorld(slicing.cursor);
    slicing.cameras = {
      ...slicing.cameras,
      [viewer.plane]: { anchorWorld, anchorCanvas: [0.5, 0.5], scale },
    };
  };
  return {
    '+': () => zoom(ZOOM_STEP),
    '=': () => zoom(ZOOM_STEP),
    '-': () => zoom(1 / ZOOM_STEP),
    ' ': () => drawing.drawAtCursor(),
    Enter: () => drawing.closeCorners(),
    Escape: () => (drawing.corners = []),
  };
}

/** The keys that act while the images have the focus. */
export function actOnKey(event: KeyboardEvent, scene: Scene, drawing: Drawing): void {
  const { viewer, slicing } = scene;
  const isForButton = event.target instanceof HTMLButtonElement && [' ', 'Enter'].includes(event.key);
  if (event.ctrlKey || event.metaKey || isForButton || viewer.layout === 'cortex') return;
  const action = actionsOf(scene, drawing)[event.key];
  if (action) {
    event.preventDefault();
    void action();
  } else if (viewer.layout !== 'projection') {
    const drags = event.shiftKey && (viewer.tool === 'brush' || viewer.tool === 'eraser');
    const step = (axis: 0 | 1 | 2, by: number) => {
      if (drags) drawing.drawAtCursor();
      slicing.step(axis, by);
      if (drags) drawing.drawAtCursor();
    };
    moveByKey(event, { plane: viewer.plane, step });
  }
  drawing.isByKeys ||= event.defaultPrevented;
}
