import { untrack } from 'svelte';
import { inPoseOf, presentRegistrationsOf, warpOfBatch } from '#shared/contract/ipc/registration';
import { cortexViews } from '#shared/display/cortex-map';
import type { Aspect, Surface } from '#shared/display/cortex-surface';
import { towardsPatientDirectly } from '#shared/registration/warp';
import type { ScanDocument } from '../document/scan-document.svelte';
import { call } from '../ipc';
import { reportError } from '../ui/notices.svelte';
import { Query } from '../ui/query.svelte';
import type { BaseImage } from './base-image.svelte';
import type { Viewer } from './viewer.svelte';

let surfaces: Record<Aspect, Surface> | undefined;

async function readSurfaces() {
  surfaces ??= await call('atlas.cortex', {});
  return surfaces;
}

/** Where the template lies in the scan, for the views that need it. The first of them to be chosen has the atlas laid. */
export class TemplateFit {
  readonly surfaces: Query<true, Record<Aspect, Surface>>;

  constructor(
    private readonly doc: ScanDocument,
    private readonly viewer: Viewer,
    private readonly base: BaseImage,
  ) {
    this.surfaces = new Query(() => viewer.layout === 'cortex' || null, readSurfaces);
    $effect(() => {
      // Regions that are on their way may bring it.
      if (this.isAwaited && !doc.sources.busy) untrack(() => void this.find());
    });
  }

  private readonly restingWarp = $derived.by(() => {
    const batch = this.doc.sources.templateBatch;
    return (batch && warpOfBatch(batch)) ?? null;
  });

  /** In the pose of the result that is shown. */
  readonly warp = $derived.by(() => {
    const warp = this.restingWarp;
    return warp && inPoseOf(this.base.motionOfPose, warp);
  });

  readonly isWanted = $derived.by(() => this.viewer.isAlongAcPc || this.viewer.layout === 'cortex');
  readonly isAwaited = $derived(this.isWanted && !this.warp);

  readonly isDoubtful = $derived.by(() => {
    const batch = this.doc.sources.templateBatch;
    return (
      !!batch &&
      presentRegistrationsOf([batch], this.doc.transforms).some(({ verdict }) => verdict !== 'good')
    );
  });

  readonly cortex = $derived.by(() => {
    const { value } = this.surfaces;
    return value && this.warp && cortexViews(value, towardsPatientDirectly(this.warp));
  });

  /** If that fails or is cancelled, the view goes back to one that needs no template. */
  private async find(): Promise<void> {
    const { viewer } = this;
    const { sources } = this.doc;
    if (sources.templateJob.running || (await sources.placeTemplate())) return;
    viewer.isAlongAcPc = false;
    if (viewer.layout === 'cortex') viewer.layout = 'planes';
    const { error } = sources.templateJob;
    if (error) reportError(`This view needs the atlas. ${error}`);
  }
}
