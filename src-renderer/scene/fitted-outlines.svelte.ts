import type { AnalysisSummary } from '#shared/contract/ipc/records';
import type { Region } from '#shared/contract/scan';
import type { VoxelSet } from '#shared/imaging/voxel-set';
import { call } from '../ipc';
import { Query } from '../ui/query.svelte';
import type { ScanDocument } from '../document/scan-document.svelte';
import type { Overlay } from './overlay.svelte';
import type { ResultView } from './result-view.svelte';
import type { Viewer } from './viewer.svelte';

const isSameSet = (one: VoxelSet, other: VoxelSet) =>
  one.length === other.length && one.every((number, at) => number === other[at]);

/** Finds the list's regions among a result's by their voxels. Its name tells a region from a copy of it. */
function finderAmong(regions: readonly Region[]) {
  const found = new WeakMap<VoxelSet, Region[]>();
  return ({ name, voxels }: Region) => {
    if (!found.has(voxels))
      found.set(
        voxels,
        regions.filter((region) => isSameSet(region.voxels, voxels)),
      );
    const alike = found.get(voxels)!;
    return alike.find((region) => region.name === name) ?? alike.at(0);
  };
}

interface Fitted {
  analysisId: string;
  hasFittedOutlines: boolean;
  find(region: Region): Region | undefined;
}

/**
 * A partial-volume correction moves the atlas's outlines, and its result is shown under those. The list keeps
 * them as they were laid, and the drawing tools show and edit those.
 */
export class FittedOutlines {
  readonly query: Query<string, Fitted[]>;

  constructor(
    private readonly doc: ScanDocument,
    private readonly results: ResultView,
    private readonly overlay: Overlay,
    private readonly viewer: Viewer,
  ) {
    this.query = new Query(
      () => this.wantedIds || null,
      (ids) => Promise.all(ids.split(' ').map((analysisId) => this.load(analysisId))),
    );
  }

  /** Of the corrected results on screen. As text, so that they are read again only when it changes. */
  private readonly wantedIds = $derived.by(() => {
    const shown = [this.results.selected?.id, ...this.overlay.compared.map(({ analysisId }) => analysisId)];
    return this.doc.results.list
      .flatMap(({ id, protocol }) => (protocol.pvc !== 'none' && shown.includes(id) ? [id] : []))
      .join(' ');
  });

  /** The selected result, if its outlines were fitted. */
  get result(): AnalysisSummary | undefined {
    const { selected } = this.results;
    return this.loaded(selected?.id)?.hasFittedOutlines ? selected : undefined;
  }

  /** False once the atlas has been laid again, when none of the list's regions is that result's. */
  readonly areInList = $derived.by(() => {
    const fitted = this.loaded(this.results.selected?.id);
    return !!fitted && this.doc.regions.list.some((region) => fitted.find(region)?.fittedVoxels);
  });

  /** A region's voxels under a result. One that has been drawn or edited since keeps its own. */
  voxelsOf(region: Region, analysisId = this.results.selected?.id): VoxelSet {
    if (this.viewer.isDrawing) return region.voxels;
    return this.loaded(analysisId)?.find(region)?.fittedVoxels ?? region.voxels;
  }

  private loaded(analysisId?: string): Fitted | undefined {
    return this.query.value?.find((fitted) => fitted.analysisId === analysisId);
  }

  private async load(analysisId: string): Promise<Fitted> {
    const known = this.loaded(analysisId);
    if (known) return known;
    const regions = await call('results.regions', { analysisId });
    const hasFittedOutlines = regions.some(({ fittedVoxels }) => fittedVoxels);
    return { analysisId, hasFittedOutlines, find: finderAmong(regions) };
  }
}
