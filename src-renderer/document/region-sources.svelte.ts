import { groupOfOwnRegions } from '#shared/atlas/names';
import type { Grant } from '#shared/contract/ipc/call';
import type { RegionBatch, RegionOrigins, SeriesRecord } from '#shared/contract/ipc/records';
import {
  batchesInUse,
  placingOf,
  registrationsOf,
  type BroughtRegions,
} from '#shared/contract/ipc/registration';
import { InputError } from '#shared/contract/problem';
import { compose, type Affine, type Grid } from '#shared/imaging/grid';
import type { Transform } from '#shared/imaging/space';
import { counted } from '#shared/text/format';
import { call, type CallOptions } from '../ipc';
import { Job } from '../ui/job.svelte';
import { confirm, notify } from '../ui/notices.svelte';
import type { Regions } from './regions.svelte';

/** The scan that regions are brought to. */
interface Scan {
  readonly id: string;
  readonly series: SeriesRecord;
  readonly grid: Grid;
  readonly regions: Regions;
  readonly anatomyJob: Job;
  saveAdjustments(): Promise<void>;
}

/** The remedy for an atlas that fails is to bring other regions, which is of no use to a view. */
function withoutRemedy(error: unknown): never {
  throw error instanceof InputError ? new InputError(error.message) : error;
}

/** Brings regions to a scan from a file, the atlas or another scan, and knows how they got there. */
export class RegionSources {
  readonly job = new Job();
  /** Finds the tracer's usual reference region, as the first step of a fit. */
  readonly referenceJob = new Job();
  /** Lays the atlas for a view that needs its place, and adds no regions. */
  readonly templateJob = new Job();
  origins: RegionOrigins | undefined;

  constructor(private readonly doc: Scan) {
    this.origins = $state.raw(doc.series.attachments.origins);
    $effect(() => () => {
      this.job.cancel();
      this.referenceJob.cancel();
      this.templateJob.cancel();
    });
  }

  get busy(): boolean {
    return this.job.running || this.referenceJob.running;
  }

  private readonly batches = $derived.by(() => batchesInUse(this.origins, this.doc.regions.list));

  /** Those by which the present regions came to lie on the scan. */
  readonly registrations = $derived(registrationsOf(this.batches));

  /** The batches that the atlas or another scan gave, whose placing can be nudged. */
  readonly nudgeable = $derived(this.batches.filter(placingOf));

  /** Registers a batch's source again, from where `nudge` moves its regions. The new ones take their place. */
  async registerFrom(batch: RegionBatch, nudge: Affine): Promise<boolean> {
    const placing = placingOf(batch)!;
    const start = { ...placing, affine: compose(nudge, placing.affine) };
    if (batch.source === 'atlas') return this.layAtlas(this.job, batch.group ?? null, batch.regionIds, start);
    const order = { seriesId: this.doc.id, otherId: placing.from.id, start };
    const fetch = (options: CallOptions) => call('regions.fromScan', order, options);
    return this.add(this.job, 'Registering the scans', fetch, batch.regionIds);
  }

  /** Takes the regions that came by way of an anatomical image to its new registration. One undo takes them back. */
  async follow(anatomyId: string, options: CallOptions): Promise<void> {
    const { id: seriesId, regions } = this.doc;
    await regions.flush();
    const { list } = regions;
    const followed = await call('regions.follow', { seriesId, anatomyId }, options);
    if (!followed) return;
    this.origins = followed.origins;
    // A stroke that was drawn meanwhile would be lost.
    if (regions.list !== list) return this.follow(anatomyId, options);
    regions.add(followed.regions, followed.replacedIds);
    notify(`${counted(followed.regions.length, 'region')} followed the new registration`);
  }

  async importLabels({ token }: Grant, how: { anatomyId?: string; isVouchedFor?: boolean } = {}) {
    await this.add(this.job, 'Reading the labels', (options) =>
      call('regions.readFile', { seriesId: this.doc.id, token, ...how }, options),
    );
  }

  async carryFrom(otherId: string): Promise<void> {
    await this.add(this.job, 'Registering the scans', (options) =>
      call('regions.fromScan', { seriesId: this.doc.id, otherId }, options),
    );
  }

  /** They take the place of any that the atlas gave before. True if it was laid. */
  async addAtlas(): Promise<boolean> {
    const earlier = this.batches.flatMap(({ source, regionIds }) => (source === 'atlas' ? regionIds : []));
    const text =
      'The atlas’s present regions are replaced, with your changes to them. Undo brings them back.';
    if (earlier.length && !(await confirm('Lay the atlas again?', text, 'Replace'))) return false;
    return this.layAtlas(this.job, null, earlier);
  }

  /** Makes a named group of the user's own labels, or else takes it from the atlas. True if it is then there. */
  async addGroup(name: string): Promise<boolean> {
    const { regions, grid } = this.doc;
    const drawn = regions.list.filter(({ voxels }) => voxels.length);
    const own = groupOfOwnRegions(name, drawn, grid);
    if (own) regions.add([own]);
    else if (!(await this.layAtlas(this.referenceJob, drawn.length ? name : null))) return false;
    await regions.saved();
    return true;
  }

  /** True if `origins` then has the atlas's warp. */
  async placeTemplate(): Promise<boolean> {
    const brought = await this.templateJob.run('Laying the atlas', (options) =>
      this.fetchAtlas(options, null).catch(withoutRemedy),
    );
    if (brought) this.origins = brought.origins;
    return !!brought;
  }

  private async fetchAtlas(options: CallOptions, only: string | null, start?: Transform) {
    // An MR image that is being registered is the better guide.
    await this.doc.anatomyJob.succeeded;
    await this.doc.saveAdjustments();
    return call('regions.fromAtlas', { seriesId: this.doc.id, only, start }, options);
  }

  private layAtlas(
    job: Job,
    only: string | null,
    replacedIds?: string[],
    start?: Transform,
  ): Promise<boolean> {
    const fetch = (options: CallOptions) => this.fetchAtlas(options, only, start);
    return this.add(job, 'Laying the atlas', fetch, replacedIds);
  }

  private async add(
    job: Job,
    stage: string,
    fetch: (options: CallOptions) => Promise<BroughtRegions>,
    replacedIds: string[] = [],
  ): Promise<boolean> {
    const brought = await job.run(stage, async (options) => {
      await this.doc.saveAdjustments();
      return fetch(options);
    });
    if (!brought) return false;
    this.origins = brought.origins;
    notify(`Added ${counted(this.doc.regions.add(brought.regions, replacedIds).length, 'region')}`);
    return true;
  }
}
