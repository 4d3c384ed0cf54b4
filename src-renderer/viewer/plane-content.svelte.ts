import type { RegionRecord } from '#shared/contract/ipc/records';
import type { Layers } from '#shared/display/fusion';
import { PLANES, type Plane } from '#shared/display/planes';
import type { ShownMap } from '../scene/overlay.svelte';
import type { Scene } from '../scene/scene.svelte';
import type { ShownScan } from '../scene/shown-scan.svelte';
import { outlineOf } from './paint';

interface Cut {
  scan: ShownScan;
  map: ShownMap | null;
  plane: Plane;
  index: number;
}

/** The layers and outlines of one slice. Each is made again only when what it shows has changed. */
export function planeContent(scene: Scene, cut: () => Cut) {
  const { viewer } = scene;
  const { scan, plane, index, map } = $derived.by(cut);
  const { base, overlay, selection, doc } = $derived(scan);
  const placement = $derived(scene.slicing.place(scan.placement));

  const mapSampling = $derived(doc.view.smooth && !overlay.scale?.categories ? 'linear' : 'nearest');
  const baseSlice = $derived(base.slice(plane, index, placement));
  const comparison = $derived(base.comparedWith(plane, index, placement));
  const mapSlice = $derived(
    map && overlay.visible ? placement.slice(map.volume, plane, index, mapSampling) : null,
  );
  const layers = $derived<Layers>({
    base: baseSlice && { slice: baseSlice, window: base.window },
    overlay: mapSlice &&
      overlay.scale && { slice: mapSlice, scale: overlay.scale, opacity: doc.view.opacity },
    comparison,
    smooth: doc.view.smooth,
  });

  const analysisId = $derived(map?.analysisId);
  const voxelsOf = (region: RegionRecord) =>
    selection.nudged ? region.voxels : scan.outlines.voxelsOf(region, analysisId);
  const outline = (region: RegionRecord, filled = false) => ({
    colour: region.colour,
    ...outlineOf(
      placement.cut(voxelsOf(region), plane, index),
      placement.sceneGrid.size[PLANES[plane].across],
      filled,
    ),
  });
  const others = $derived(viewer.showsRegions ? selection.others.map((region) => outline(region)) : []);
  const outlines = $derived(
    selection.active && viewer.showsRegions
      ? [...others, outline(selection.active, viewer.isDrawing)]
      : others,
  );

  return {
    get layers() {
      return layers;
    },
    get outlines() {
      return outlines;
    },
  };
}
