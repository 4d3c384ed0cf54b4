import { ActorRenderMode, cache, Enums, init as initCore, registerRenderBackend } from '@cornerstonejs/core';
import { init as initTools } from '@cornerstonejs/tools';

export const FUSION_BACKEND = 'voxkin:fusion' as Enums.RenderBackendValue;
const VOLUME_MODE = 'voxkin:fusion-volume';

/** What draws each viewport, by its id. */
export const painters = new Map<string, () => void>();

interface PlanarContext {
  viewportId: string;
  type: string;
  display: { activateRenderMode(mode: string): void; markRendered(): void };
}

async function addData(context: PlanarContext, data: object) {
  const imageVolume = cache.getVolume((data as { volumeId: string }).volumeId)!;
  context.display.activateRenderMode(ActorRenderMode.CPU_VOLUME);
  const { dimensions, spacing, origin, direction, imageData, voxelManager, metadata, imageIds } = imageVolume;
  const nothing = () => {};
  return {
    // The viewport resolves a camera only for its own modes.
    rendering: { renderMode: ActorRenderMode.CPU_VOLUME, imageVolume, imageIds },
    getImageData: () => ({ dimensions, spacing, origin, direction, imageData, voxelManager, metadata }),
    getFrameOfReferenceUID: () => metadata.FrameOfReferenceUID,
    render() {
      painters.get(context.viewportId)?.();
      context.display.markRendered();
    },
    updateDataPresentation: nothing,
    applyViewState: nothing,
    removeData: nothing,
  };
}

let started = false;

/**
 * Cornerstone keeps the cameras, the input and the tools; the pixels come from a render backend of our own.
 * The built-in ones cannot leave NaN out, and blend in ways that no colour bar matches.
 */
export function startCornerstone(): void {
  if (started) return;
  started = true;
  initCore();
  initTools();
  registerRenderBackend({
    backend: FUSION_BACKEND,
    surface: 'cpu',
    renderModes: {
      image: { id: 'voxkin:fusion-image' },
      volume: {
        id: VOLUME_MODE,
        createDefinition: () => ({
          id: VOLUME_MODE,
          type: Enums.ViewportType.PLANAR_NEXT,
          matches: (_data, { renderMode }) => renderMode === VOLUME_MODE,
          createRenderPath: () => ({ addData }),
        }),
      },
    },
  });
}
