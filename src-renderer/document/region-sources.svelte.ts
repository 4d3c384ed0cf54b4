import { groupOfOwnRegions } from '#shared/atlas/names';
import type { Grant } from '#shared/contract/ipc/call';
import {
  regionColour,
  type Alignment,
  type RegionBatch,
  type RegionOrigins,
  type RegionRecord,
  type SeriesRecord,
} from '#shared/contract/ipc/records';
import {
  atlasIdsOf,
  batchesInUse,
  batchesReliedOn,
  isLeftBehind,
  isRegistered,
  placingOf,
  presentRegistrationsOf,
  templateBatch,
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
  readonly transforms: Alignment[];
  saveAdjustments(): Promise<void>;
}

/** A registration that gives regions: of the scan `otherId`, or else of the atlas or its one `group`. */
interface Order {
  otherId: string | null;
  group: string | null;
  replacedIds: string[];
}

/** Outlines that the user can move, for a registration to start from there. */
export interface Nudging {
  order: Order;
  placing: Transform;
  outlines: RegionRecord[];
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
  /** The latest registration, if it failed. It can be tried again from a nudge. */
  failed = $state.raw<Order | null>(null);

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

  private readonly reliedOn = $derived.by(() => batchesReliedOn(this.origins, this.doc.regions.list));

  /** The batch that says where the template lies. */
  readonly templateBatch = $derived.by(() => templateBatch(this.origins, this.doc.regions.list));

  /** Those by which the present regions and the template came to lie on the scan. */
  readonly registrations = $derived.by(() => presentRegistrationsOf(this.reliedOn, this.doc.transforms));

  /** The registered images whose regions have not followed them. */
  readonly anatomiesAhead = $derived.by(() =>
    this.doc.transforms
      .filter(
        (alignment) =>
          isRegistered(alignment) && this.reliedOn.some((batch) => isLeftBehind(batch, [alignment])),
      )
      .map(({ from }) => from.id),
  );

  /** The batches that the atlas or another scan gave, whose placing can be nudged. */
  readonly nudgeable = $derived(this.batches.filter(placingOf));

  nudgingOf(batch: RegionBatch): Nudging {
    const { source, group = null, regionIds } = batch;
    const placing = placingOf(batch)!;
    return {
      order: { otherId: source === 'scan' ? placing.from.id : null, group, replacedIds: regionIds },
      placing,
      outlines: this.doc.regions.list.filter(({ id }) => regionIds.includes(id)),
    };
  }

  /** A registration that failed leaves no regions, so the outlines are those of its starting place. */
  async nudgingFromStart(order: Order): Promise<Nudging | undefined> {
    const start = await this.job.run('Placing the outlines', (options) =>
      call('regions.startingPlace', { seriesId: this.doc.id, otherId: order.otherId }, options),
    );
    if (!start) return undefined;
    const outlines = start.regions.map((region, at) => ({
      ...region,
      id: `start ${at}`,
      colour: regionColour(at),
      hidden: false,
    }));
    return { order, placing: start.placing, outlines };
  }

  /** Registers again, from where `nudge` moves the outlines. */
  registerFrom({ order, placing }: Nudging, nudge: Affine): Promise<boolean> {
    return this.register(this.job, order, { ...placing, affine: compose(nudge, placing.affine) });
  }

  /** After a cancel, a failure or an undo has left regions behind. */
  async catchUp(): Promise<void> {
    await this.job.run('Moving the regions', async (options) => {
      await this.doc.saveAdjustments();
      for (const anatomyId of this.anatomiesAhead) await this.follow(anatomyId, options);
    });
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
    if (!followed.regions.length && !regions.list.some(({ id }) => followed.replacedIds.includes(id))) return;
    regions.add(followed.regions, followed.replacedIds);
    const news = `${counted(followed.regions.length, 'region')} followed the new registration`;
    notify(
      followed.lacksLabels
        ? `${news}, but only to the nearest voxel: their label image is gone. Import it again.`
        : news,
    );
  }

  async importLabels({ token }: Grant, how: { anatomyId?: string; isVouchedFor?: boolean } = {}) {
    await this.add(this.job, 'Reading the labels', (options) =>
      call('regions.readFile', { seriesId: this.doc.id, token, ...how }, options),
    );
  }

  async carryFrom(otherId: string): Promise<void> {
    await this.register(this.job, { otherId, group: null, replacedIds: [] });
  }

  /** They take the place of any that the atlas gave before, here or by way of another scan. True if it was laid. */
  async addAtlas(): Promise<boolean> {
    const earlier = this.batches.flatMap(atlasIdsOf);
    const text =
      'The atlas’s present regions are replaced, with your changes to them. Undo brings them back.';
    if (earlier.length && !(await confirm('Lay the atlas again?', text, 'Replace'))) return false;
    return this.register(this.job, { otherId: null, group: null, replacedIds: earlier });
  }

  /** Makes a named group of the user's own labels, or else takes it from the atlas. True if it is then there. */
  async addGroup(name: string): Promise<boolean> {
    const { regions, grid } = this.doc;
    const drawn = regions.list.filter(({ voxels }) => voxels.length);
    const own = groupOfOwnRegions(name, drawn, grid);
    const fromAtlas = { otherId: null, group: drawn.length ? name : null, replacedIds: [] };
    if (own) regions.add([own]);
    else if (!(await this.register(this.referenceJob, fromAtlas))) return false;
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

  private register(job: Job, order: Order, start?: Transform): Promise<boolean> {
    const { otherId, group, replacedIds } = order;
    this.failed = null;
    const fetch = async (options: CallOptions) => {
      try {
        if (!otherId) return await this.fetchAtlas(options, group, start);
        return await call('regions.fromScan', { seriesId: this.doc.id, otherId, start }, options);
      } catch (error) {
        if (error instanceof InputError && error.code === 'registration-failed') this.failed = order;
        throw error;
      }
    };
    return this.add(job, otherId ? 'Registering the scans' : 'Laying the atlas', fetch, replacedIds);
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
