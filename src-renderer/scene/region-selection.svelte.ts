import type { RegionRecord } from '#shared/contract/ipc/records';
import { MOST_OUTLINES_OVER_A_MAP } from '#shared/display/outline-colours';
import type { VoxelSet } from '#shared/imaging/voxel-set';
import type { Regions } from '../document/regions.svelte';

/** Which of a scan's regions is being worked on, and the stroke that is not yet part of it. */
export class RegionSelection {
  activeId = $state<string | null>(null);
  /** The active region's voxels during a stroke. */
  draft = $state.raw<VoxelSet | null>(null);

  /** Regions where a nudge would take them. Meanwhile, they alone are outlined. */
  nudged = $state.raw<RegionRecord[] | null>(null);

  constructor(private readonly regions: Regions) {}

  readonly active = $derived.by(() => {
    const region = this.regions.list.find(({ id }) => id === this.activeId);
    return region ? { ...region, voxels: this.draft ?? region.voxels } : null;
  });

  /** Those to outline beneath the active one. */
  readonly others = $derived.by(
    () => this.nudged ?? this.regions.list.filter(({ id, hidden }) => !hidden && id !== this.activeId),
  );

  addEmpty(): void {
    this.activeId = this.regions.addEmpty().id;
  }

  /** A whole stroke is one step to undo. */
  finishStroke(): void {
    if (this.draft && this.activeId)
      this.regions.update(this.activeId, { voxels: this.draft, hidden: false });
    this.draft = null;
  }

  /** The active region is always outlined, so hiding it also lets go of it. */
  hide(which: readonly RegionRecord[], hidden: boolean): void {
    if (hidden && which.some(({ id }) => id === this.activeId)) this.activeId = null;
    this.regions.hide(which, hidden);
  }

  /** An atlas's outlines show whether it fits the scan, but would bury a map. The reference stays. */
  hideCrowdedOutlines(reference: readonly RegionRecord[]): void {
    const outlined = this.others.filter((region) => !reference.includes(region));
    if (outlined.length > MOST_OUTLINES_OVER_A_MAP) this.hide(outlined, true);
  }

  undo(): void {
    if (!this.draft) this.regions.undo();
  }

  redo(): void {
    if (!this.draft) this.regions.redo();
  }
}
