import { untrack } from 'svelte';
import { guideToRegister } from '#shared/atlas/guide';
import type { RegionRecord } from '#shared/contract/ipc/records';
import type { Protocol } from '#shared/contract/protocol';
import { voxelIndex, type Vec3 } from '#shared/imaging/grid';
import type { ScanDocument } from '../document/scan-document.svelte';
import { centralVoxel, containsVoxel } from '../regions/set-operations';
import { BaseImage } from './base-image.svelte';
import { FittedOutlines } from './fitted-outlines.svelte';
import { Overlay } from './overlay.svelte';
import type { Placement } from './placement';
import { RegionSelection } from './region-selection.svelte';
import { ResultView } from './result-view.svelte';
import type { Viewer } from './viewer.svelte';

/** One scan in the scene: where it lies, and which of its images, maps and regions are shown. */
export class ShownScan {
  readonly results: ResultView;
  readonly base: BaseImage;
  readonly overlay: Overlay;
  readonly outlines: FittedOutlines;
  readonly selection: RegionSelection;
  /** The inputs of the latest fit, so that it is not repeated. */
  private attempted: string;
  private readonly triedAnatomies: string[] = [];

  constructor(
    readonly doc: ScanDocument,
    readonly placement: Placement,
    private readonly viewer: Viewer,
  ) {
    this.results = new ResultView(doc);
    this.attempted = this.inputsText;
    $effect(() => {
      const hasChanged = this.inputsText !== this.attempted;
      const mayRefit = doc.view.refitOnChange && !doc.missing && !doc.referenceToFind && !doc.regions.saving;
      if (hasChanged && mayRefit) untrack(() => this.refit());
    });
    this.base = new BaseImage(doc, placement, viewer, this.results);
    this.overlay = new Overlay(doc, this.results);
    this.outlines = new FittedOutlines(doc, this.results, this.overlay, viewer);
    this.selection = new RegionSelection(doc.regions);
    // An image that was imported by itself is registered when it is first shown, or at once if it could guide the atlas.
    $effect(() => {
      const { anatomy, anatomies } = this.base;
      const guide = doc.regions.list.length
        ? undefined
        : guideToRegister(anatomies, doc.series, doc.transforms);
      for (const wanted of [anatomy, guide])
        if (wanted && !doc.anatomyJob.running) untrack(() => this.registerIfNew(wanted.id));
    });
  }

  /** A region's new name or another normal database outdates no result, but a refit brings it into the table. */
  private readonly inputsText = $derived.by(() => {
    const { protocol, inputsDigest, regions, attachments } = this.doc;
    const names = regions.list.flatMap(({ name, voxels }) => (voxels.length ? [name] : []));
    return JSON.stringify([protocol, inputsDigest, names, attachments.normals]);
  });

  /** Fits the scan, beginning at the crosshairs, and shows the map as it comes. See `Results.fit` for the rest. */
  async fit(live: boolean, changes: Partial<Protocol> = {}): Promise<void> {
    const { results, view } = this.doc;
    const isFirst = !results.list.length;
    const { referenceToFind, sources } = this.doc;
    if (referenceToFind && (sources.busy || !(await sources.addGroup(referenceToFind)))) return;
    const voxel = this.placement.scanVoxel(this.viewer.cursor);
    this.attempted = this.inputsText;
    const succeeded = await results.fit(
      { live, changes },
      {
        firstSlices: voxel ? [voxel[2]] : [],
        preview: { ...this.results.wanted },
        onSlices: this.overlay.startPreview(),
        onStored: ({ id }) => (view.analysisId = id),
      },
    );
    if (succeeded && !live) this.overlay.visible = true;
    if (succeeded && isFirst) this.selection.hideCrowdedOutlines(this.doc.referenceRegions);
  }

  /** Shows an image that has just been added. */
  addAnatomy(anatomyId: string): void {
    this.base.show(anatomyId);
    this.registerIfNew(anatomyId);
  }

  /** An image that has been aligned before stays as it is, and a registration that was cancelled is not started again. */
  private registerIfNew(anatomyId: string): void {
    if (
      this.triedAnatomies.includes(anatomyId) ||
      this.doc.transforms.some(({ from }) => from.id === anatomyId)
    )
      return;
    this.triedAnatomies.push(anatomyId);
    void this.doc.registerAnatomy(anatomyId);
  }

  /** Where regions overlap, the later one. */
  regionAt(voxel: Vec3): RegionRecord | undefined {
    const index = voxelIndex(this.doc.grid, voxel);
    return this.doc.regions.list.findLast((region) => containsVoxel(this.outlines.voxelsOf(region), index));
  }

  goToRegion(region: RegionRecord): void {
    const voxels = this.outlines.voxelsOf(region);
    const { viewer, placement } = this;
    const { grid } = this.doc;
    this.selection.activeId = region.id;
    viewer.focus = 'region';
    const voxel = placement.scanVoxel(viewer.cursor);
    const isThere = voxel && containsVoxel(voxels, voxelIndex(grid, voxel));
    if (voxels.length && !isThere) viewer.moveTo(placement.sceneVoxel(centralVoxel(voxels, grid)));
  }

  /** The first fit is always the user's to start. */
  private refit(): void {
    const { list, job } = this.doc.results;
    if (list.length || job.running) void this.fit(true);
  }
}
