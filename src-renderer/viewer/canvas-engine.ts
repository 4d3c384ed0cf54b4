import {
  ContextPoolRenderingEngine,
  eventTarget,
  EVENTS,
  PlanarViewport,
  setUseCPURendering,
  triggerEvent,
  type Types,
} from '@cornerstonejs/core';
import vtkRenderer from '@kitware/vtk.js/Rendering/Core/Renderer';

/**
 * A rendering engine that opens no WebGL context. The stock one opens it even for viewports that draw
 * on a plain canvas, and so fails on a machine without a GPU.
 */
export class CanvasEngine extends ContextPoolRenderingEngine {
  /** A viewport insists on one. It belongs to no window, and is never drawn. */
  private readonly unusedRenderer = vtkRenderer.newInstance();

  constructor(id: string) {
    // The first keeps the engine from opening a context. Left so, it would make the brush paint only on release.
    setUseCPURendering(true, false);
    super(id);
    setUseCPURendering(false, false);
  }

  override getRenderer() {
    return this.unusedRenderer;
  }

  /** Viewports draw themselves, so there is nothing to schedule. */
  override renderViewport(): void {}

  protected override addVtkjsDrivenViewport({
    viewportId,
    element,
    canvas,
    type,
  }: Types.PublicViewportInput & { canvas: HTMLCanvasElement }): void {
    const renderingEngineId = this.id;
    const extent = { sx: 0, sy: 0, sWidth: canvas.width, sHeight: canvas.height };
    const viewport = new PlanarViewport({
      id: viewportId,
      renderingEngineId,
      element,
      canvas,
      type,
      ...extent,
      defaultOptions: {},
    });
    this._viewports.set(viewportId, viewport as unknown as Types.IViewport);
    triggerEvent(eventTarget, EVENTS.ELEMENT_ENABLED, { element, viewportId, renderingEngineId });
  }
}
