import type { Types as Core } from '@cornerstonejs/core';
import {
  addTool,
  BaseTool,
  BrushTool,
  Enums,
  PanTool,
  PlanarFreehandROITool,
  ToolGroupManager,
  utilities,
  ZoomTool,
  type Types,
} from '@cornerstonejs/tools';
import type { Brush, ToolId } from '../../scene/viewer.svelte';
import { DraggedSphereTool } from './adapter';

export interface Gestures {
  point(world: Core.Point3): void;
  seed(world: Core.Point3): void;
  /** In CSS pixels. */
  window(right: number, down: number): void;
}

type ToolEvent = Types.EventTypes.InteractionEventType;

/** Hands presses and drags to the callbacks in its configuration. */
class GestureTool extends BaseTool {
  static override toolName = 'Gesture';

  constructor(props: Types.PublicToolProps = {}) {
    super(props, { supportedInteractionTypes: ['Mouse'] });
  }

  preMouseDownCallback = ({ detail }: ToolEvent) => {
    this.configuration.onPress?.(detail);
    return false;
  };

  mouseDragCallback = ({ detail }: ToolEvent) => this.configuration.onDrag?.(detail);
}

const { Primary, Secondary, Auxiliary } = Enums.MouseBindings;
const { Shift, Ctrl } = Enums.KeyboardBindings;

/** What works whichever tool is chosen. */
const ALWAYS: Record<string, Types.IToolBinding[]> = {
  pan: [{ mouseButton: Auxiliary }, { mouseButton: Primary, modifierKey: Shift }],
  zoom: [{ mouseButton: Secondary }],
  window: [{ mouseButton: Primary, modifierKey: Ctrl }],
};

export function createToolGroup(id: string, gestures: Gestures): Types.IToolGroup {
  [GestureTool, PanTool, ZoomTool, BrushTool, DraggedSphereTool, PlanarFreehandROITool].forEach(addTool);
  const group = ToolGroupManager.createToolGroup(id)!;
  const point = ({ currentPoints }: ToolEvent['detail']) => gestures.point(currentPoints.world);
  const instances: Record<ToolId, [parent: string, configuration: object]> = {
    cursor: [GestureTool.toolName, { onPress: point, onDrag: point }],
    threshold: [GestureTool.toolName, { onPress: point, onDrag: point }],
    grow: [
      GestureTool.toolName,
      { onPress: ({ currentPoints }: ToolEvent['detail']) => gestures.seed(currentPoints.world) },
    ],
    window: [
      GestureTool.toolName,
      { onDrag: ({ deltaPoints }: ToolEvent['detail']) => gestures.window(...deltaPoints.canvas) },
    ],
    pan: [PanTool.toolName, {}],
    zoom: [ZoomTool.toolName, { minZoomScale: 0.25, maxZoomScale: 40 }],
    brush: [BrushTool.toolName, {}],
    eraser: [BrushTool.toolName, {}],
    sphere: [DraggedSphereTool.toolName, {}],
    outline: [PlanarFreehandROITool.toolName, { allowOpenContours: false, calculateStats: false }],
  };
  for (const [name, [parent, configuration]] of Object.entries(instances)) {
    group.addToolInstance(name, parent, configuration);
  }
  return group;
}

export function chooseTool(group: Types.IToolGroup, tool: ToolId, { radiusMm, solid }: Brush): void {
  const shape = solid ? 'SPHERE' : 'CIRCLE';
  const brush = (action: string) => ({
    brushSize: radiusMm,
    activeStrategy: `${action}_INSIDE_${shape}`,
    // The brush's own keys start interpolation, which needs a package that is not bundled.
    actions: {},
  });
  group.setToolConfiguration('brush', brush('FILL'));
  group.setToolConfiguration('eraser', brush('ERASE'));

  for (const name of Object.keys(group.toolOptions)) group.setToolDisabled(name);
  for (const [name, bindings] of Object.entries(ALWAYS)) group.setToolActive(name, { bindings });
  group.setToolActive(tool, { bindings: [{ mouseButton: Primary }] });
  // What the tool before had drawn, such as the brush's ring, would stay until the next stroke.
  utilities.triggerAnnotationRenderForViewportIds(group.getViewportIds());
}
