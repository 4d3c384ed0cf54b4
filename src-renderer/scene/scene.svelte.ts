import type { Measure } from '#shared/contract/results';
import { COLOUR_MAPS } from '#shared/display/colour-maps';
import type { ColourScale } from '#shared/display/fusion';
import type { Grid } from '#shared/imaging/grid';
import { identityTransform, sameSpace, type Space, type Transform } from '#shared/imaging/space';
import type { ScanDocument } from '../document/scan-document.svelte';
import { AcPcSlicing } from './ac-pc-slicing.svelte';
import { Placement } from './placement';
import { ShownScan } from './shown-scan.svelte';
import { FITTING_CAMERAS, type Slicing } from './slicing';
import { TemplateFit } from './template-fit.svelte';
import { Viewer } from './viewer.svelte';

/**
 * What is shown: any number of scans under one pair of crosshairs. The scene takes its space and its grid from the
 * primary scan, and a transform places each other one. Create it while a component starts.
 */
export class Scene {
  readonly space: Space;
  readonly grid: Grid;
  readonly viewer: Viewer;
  readonly primary: ShownScan;
  readonly template: TemplateFit;
  private added = $state.raw<{ scan: ShownScan; stop(): void }[]>([]);

  constructor(doc: ScanDocument) {
    this.space = doc.space;
    this.grid = doc.grid;
    this.viewer = new Viewer(doc.grid, doc.view, () => this.primary.base.overview);
    this.primary = this.place(doc, identityTransform(doc.space, doc.space));
    this.template = new TemplateFit(doc, this.viewer, this.primary.base);
    $effect(() => () => this.added.forEach(({ stop }) => stop()));
  }

  private readonly acPc = $derived.by(
    () => this.template.warp && new AcPcSlicing(this.viewer, this.template.warp),
  );

  /** The scan's own, until the AC-PC line is both wanted and known. */
  readonly slicing = $derived.by((): Slicing => (this.viewer.isAlongAcPc && this.acPc) || this.viewer);

  /** A status map shows only in slices: its codes have no highest and no mean. */
  readonly showsMap = $derived.by(() => {
    const { overlay, base } = this.primary;
    const isSliced = this.viewer.layout === 'planes' || this.viewer.layout === 'mosaic';
    if (!overlay.visible || !overlay.scale) return false;
    return isSliced ? !(base.comparison && base.anatomy) : !overlay.scale.categories;
  });

  /** What the colours mean. Without a map, the cortex takes them from the PET image. */
  readonly legend = $derived.by((): { measure: Measure; scale: ColourScale } | null => {
    const { overlay, base, doc } = this.primary;
    if (this.showsMap) return { measure: overlay.measure!, scale: overlay.scale! };
    if (this.viewer.layout !== 'cortex' || !base.pet) return null;
    return {
      measure: { id: 'PET', title: 'Activity', unit: doc.timing.unit ?? '' },
      scale: { colours: COLOUR_MAPS[doc.view.colourMap].colours, range: base.pet.window, threshold: null },
    };
  });

  /** For the caption of a picture. Empty for the scan's own planes. */
  readonly viewTitle = $derived.by(() => {
    const { layout } = this.viewer;
    if (layout === 'cortex') return 'Cortex, on the template';
    const parts = [
      layout === 'projection' && 'Maximum intensity',
      this.slicing !== this.viewer && 'Along AC-PC',
    ];
    return parts.filter(Boolean).join(', ');
  });

  /** The primary scan comes first. */
  get scans(): ShownScan[] {
    return [this.primary, ...this.added.map(({ scan }) => scan)];
  }

  /** Shows another scan until it is removed. `toScene` leads from that scan's space to the scene's. */
  add(doc: ScanDocument, toScene: Transform): ShownScan {
    if (!sameSpace(toScene.from, doc.space) || !sameSpace(toScene.to, this.space))
      throw new Error('The transform does not lead from this scan to the scene.');
    let scan!: ShownScan;
    const stop = $effect.root(() => {
      scan = this.place(doc, toScene);
    });
    this.added = [...this.added, { scan, stop }];
    return scan;
  }

  remove(scan: ShownScan): void {
    this.added.find((entry) => entry.scan === scan)?.stop();
    this.added = this.added.filter((entry) => entry.scan !== scan);
  }

  resetView(): void {
    this.slicing.cameras = FITTING_CAMERAS;
    for (const { base } of this.scans) base.resetWindow();
  }

  private place(doc: ScanDocument, toScene: Transform): ShownScan {
    return new ShownScan(doc, new Placement(doc.grid, toScene, this.grid), this.viewer);
  }
}
