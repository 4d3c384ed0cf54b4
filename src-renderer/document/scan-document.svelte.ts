import type { attachmentKinds } from '#shared/contract/ipc/analysis';
import type { Grant } from '#shared/contract/ipc/call';
import type { OpenedSeries } from '#shared/contract/ipc/library';
import type { Alignment, Attachments, SavedView, SeriesRecord } from '#shared/contract/ipc/records';
import { isRegistered } from '#shared/contract/ipc/registration';
import { InputError } from '#shared/contract/problem';
import type { ScanProtocol } from '#shared/contract/protocol';
import type { ScanEdits } from '#shared/contract/scan-edits';
import type { Grid } from '#shared/imaging/grid';
import { transaxialGrid } from '#shared/imaging/orientation';
import { anatomyToScan, withTransform } from '#shared/imaging/pose';
import type { Space } from '#shared/imaging/space';
import { inputOf, methodById, needsNoInput, resolveSettings } from '#shared/kinetics/methods/registry';
import { findTracer } from '#shared/acquisition/tracers/find';
import { regionsNamed, selectRegions } from '#shared/kinetics/regional/region-names';
import { resolveTiming } from '#shared/acquisition/timing';
import { call } from '../ipc';
import { Job } from '../ui/job.svelte';
import { reportError } from '../ui/notices.svelte';
import { Autosave } from './autosave.svelte';
import { Reading } from './reading.svelte';
import { RegionSources } from './region-sources.svelte';
import { Regions } from './regions.svelte';
import { Results } from './results.svelte';

/** The view and the alignments follow sliders, so they are saved once they have come to rest. */
const ADJUSTMENT_DELAY_MS = 300;

/**
 * What the library stores of one open scan: its regions, protocol, edits, transforms and results. Every change is saved as it is
 * made. It knows nothing of how the scan is shown. Create it while a component starts; it closes with the component.
 */
export class ScanDocument {
  readonly id: string;
  readonly series: SeriesRecord;
  readonly grid: Grid;
  readonly space: Space;
  /** The part of the scene that is remembered until the scan is next opened. */
  readonly view: SavedView;
  readonly regions: Regions;
  readonly results: Results;
  readonly sources: RegionSources;
  readonly reading: Reading;
  readonly anatomyJob = new Job();
  readonly autosave = new Autosave(async () => {
    await this.regions.flush();
    await this.saveProtocol();
    await this.reading.save();
    await this.saveAdjustments();
  });
  attachments: Attachments;
  inputsDigest: string;
  /** Between this scan's space and others, such as an MR image's. */
  transforms: Alignment[];
  private savedTransforms: WeakSet<Alignment>;
  private settings: ScanProtocol;

  constructor({ series, regions, analyses, inputsDigest, reading }: OpenedSeries) {
    const seriesId = series.id;
    this.id = seriesId;
    this.space = { kind: 'scan', id: seriesId };
    this.series = series;
    this.grid = transaxialGrid(series.header.grid);
    this.view = $state(series.view);
    this.settings = $state.raw(series.protocol);
    this.attachments = $state.raw(series.attachments);
    this.transforms = $state.raw(series.transforms);
    this.savedTransforms = new WeakSet(series.transforms);
    this.inputsDigest = $state(inputsDigest);
    this.regions = new Regions(this.grid, regions, async (order, changed) => {
      this.inputsDigest = await this.autosave.watch(call('regions.save', { seriesId, order, changed }));
    });
    try {
      this.markRoles(series.protocol);
    } catch (error) {
      // A crash can come between saving a region's new name and saving the protocol. The scan must still open.
      reportError(error);
    }
    // Before the image and the fit, which read the saved protocol.
    $effect(() => void this.saveProtocol());
    this.sources = new RegionSources(this);
    this.results = new Results(this, analyses);
    this.reading = new Reading(seriesId, reading, this.autosave);

    $effect(() => {
      const view = $state.snapshot(this.view);
      const { transforms } = this;
      const timer = setTimeout(() => this.saveAdjustments(view, transforms), ADJUSTMENT_DELAY_MS);
      return () => clearTimeout(timer);
    });
    $effect(() => () => {
      this.anatomyJob.cancel();
      void this.saveAdjustments();
    });
  }

  readonly protocol = $derived.by((): ScanProtocol => {
    const names = (role: 'reference' | 'highBinding') =>
      this.regions.withRole(role).flatMap(({ name, voxels }) => (voxels.length ? [name] : []));
    return { ...this.settings, reference: names('reference'), highBinding: names('highBinding') };
  });

  private readonly corrections = $derived.by(() => this.settings.edits.corrections);

  /** Of every frame, whether or not the protocol leaves it out. */
  readonly timing = $derived.by(() => {
    const { acquisition, frameCount } = this.series.header;
    return resolveTiming(acquisition, frameCount, {
      corrections: this.corrections,
      excludeFrames: [],
      endMin: null,
    });
  });

  readonly hasReference = $derived.by(
    () => this.protocol.reference.length > 0 || !!this.attachments.referenceTable,
  );

  readonly input = $derived.by(() =>
    inputOf(this.settings, { reference: this.hasReference, plasma: this.attachments.blood.length > 0 }),
  );

  /** The name of the tracer's usual reference region, while the user has chosen none. */
  readonly usualReference = $derived.by(() => {
    const isChosen = this.hasReference || this.regions.withRole('reference').length > 0;
    if (this.input === 'plasma' || isChosen || needsNoInput(this.settings)) return null;
    return findTracer(this.timing.acquisition.tracer)?.referenceRegion ?? null;
  });

  /** The regions that a fit takes as the reference, whether they are marked or the usual ones. */
  readonly referenceRegions = $derived.by(() => {
    if (!this.usualReference) return this.regions.withRole('reference');
    const drawn = this.regions.list.filter(({ voxels }) => voxels.length);
    return regionsNamed(drawn, this.usualReference);
  });

  /** The usual reference, if a fit must first find it. */
  readonly referenceToFind = $derived(this.referenceRegions.length ? null : this.usualReference);

  /** What the user must still give before a fit. */
  readonly missing = $derived.by(() => {
    const { pvc, psfMm } = this.settings;
    return this.missingInput || (pvc !== 'none' && !psfMm ? 'Give the images’ resolution first.' : '');
  });

  readonly missingInput = $derived.by(() => {
    if (this.input === 'plasma') return this.attachments.blood.length ? '' : 'Add a blood table first.';
    if (needsNoInput(this.settings)) return '';
    return this.hasReference || this.usualReference ? '' : 'Choose the reference region first.';
  });

  change(changes: Partial<ScanProtocol>): void {
    this.settings = { ...this.settings, ...changes };
  }

  edit(changes: Partial<ScanEdits>): void {
    this.change({ edits: { ...this.settings.edits, ...changes } });
  }

  /** The usual reference is found by its name, so under another it must be marked to stay the reference. */
  renameRegion(id: string, name: string): void {
    const usual = this.usualReference ? this.referenceRegions : [];
    if (usual.some((region) => region.id === id))
      this.regions.roles.reference = usual.map((region) => region.id);
    this.regions.update(id, { name });
  }

  excludeFrames(frames: number[], excluded: boolean): void {
    const others = this.settings.edits.excludeFrames.filter((frame) => !frames.includes(frame));
    this.edit({ excludeFrames: excluded ? [...others, ...frames].sort((a, b) => a - b) : others });
  }

  /** Changes nothing if the protocol names a method, a setting or a region that is not here. */
  load(protocol: ScanProtocol): void {
    resolveSettings(protocol.methods.map(methodById), protocol.settings);
    this.markRoles(protocol);
    this.settings = protocol;
  }

  async attach(kind: (typeof attachmentKinds.options)[number], grants: Grant[]): Promise<void> {
    const tokens = grants.filter(({ name }) => !/\.json$/i.test(name)).map(({ token }) => token);
    if (grants.length && !tokens.length)
      throw new InputError('Choose the table itself. Its .json is read with it.');
    const attached = await call('series.attach', { seriesId: this.id, kind, tokens });
    this.attachments = attached.attachments;
    this.inputsDigest = attached.inputsDigest;
  }

  async chooseNormals(normals: Attachments['normals']): Promise<void> {
    this.attachments = await call('normals.choose', { seriesId: this.id, normals });
  }

  /** How an MR or CT image lies over the scan. */
  alignmentOf(anatomyId: string): Alignment {
    return anatomyToScan(this.transforms, anatomyId, this.id);
  }

  /** An image that has been moved is registered from where it lies. */
  async registerAnatomy(anatomyId: string): Promise<void> {
    const alignment = this.alignmentOf(anatomyId);
    const { from, to, affine } = alignment;
    const order = {
      seriesId: this.id,
      start: { from, to, affine },
      isNudged: this.transforms.includes(alignment),
    };
    await this.anatomyJob.run('Registering the anatomy', async (options) => {
      const registered = await call('anatomy.register', order, options);
      options.signal.throwIfAborted();
      this.setTransform(registered);
      await this.saveAdjustments();
      if (isRegistered(registered)) await this.sources.follow(anatomyId, options);
    });
  }

  /** It takes the place of any transform between the same two spaces. */
  setTransform(transform: Alignment): void {
    this.transforms = withTransform(this.transforms, transform);
  }

  async saveAdjustments(view = $state.snapshot(this.view), transforms = this.transforms): Promise<void> {
    const seriesId = this.id;
    const saves = transforms
      .filter((transform) => !this.savedTransforms.has(transform))
      .map(async (transform) => {
        await call('series.saveTransform', { seriesId, transform });
        this.savedTransforms.add(transform);
      });
    await this.autosave.watch(Promise.all([...saves, call('series.saveView', { seriesId, view })]));
  }

  private saveProtocol(): Promise<void> {
    return this.autosave.watch(call('series.saveProtocol', { seriesId: this.id, protocol: this.protocol }));
  }

  private markRoles({ reference, highBinding }: ScanProtocol): void {
    const idsOf = (names: string[]) => selectRegions(this.regions.list, names).map(({ id }) => id);
    this.regions.roles = { reference: idsOf(reference), highBinding: idsOf(highBinding) };
  }
}
