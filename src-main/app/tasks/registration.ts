import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { guidesAtlas, placeAnatomy, placeAtlas, placeOtherScan } from '#main/analysis/prepare/placement';
import { loadAtlas } from '#main/formats/atlas-files';
import { copyLabels, readRegions } from '#main/formats/labels/labels';
import type { StoredSeries } from '#main/library/series';
import { atlasRegions } from '#shared/atlas/regions';
import type { Alignment, RegionBatch, RegionRecord } from '#shared/contract/ipc/records';
import type { StartingPlace } from '#shared/contract/ipc/registration';
import type { ScanProtocol } from '#shared/contract/protocol';
import type { Region } from '#shared/contract/scan';
import { cortexSurfaces } from '#shared/display/cortex-surface';
import { carryRegions } from '#shared/imaging/carry-regions';
import type { Grid } from '#shared/imaging/grid';
import { transaxialGrid } from '#shared/imaging/orientation';
import { inverseOf, placeGrid, type Transform } from '#shared/imaging/space';
import type { ScanImages } from '#shared/registration/inputs';
import { followGroups, followRegions } from '#shared/registration/follow';
import { atlasAtStart, scanAtStart } from '#shared/registration/starting-place';
import type { Warp } from '#shared/registration/warp';
import { inputsOf, type FitInput } from './analysis';
import { frameTasks } from './frames';
import type { TaskJob } from './job';
import { analyserOf } from './open-scan';

/** A scan, with what decides how a fit would realign it. */
export interface ScanInput {
  seriesId: string;
  series: StoredSeries;
  protocol: ScanProtocol;
  regions: Region[];
  /** Whether some of its regions came by a registration. */
  needsRestingPose: boolean;
}

export interface RegisteredAnatomy {
  series: StoredSeries;
  alignment: Required<Alignment>;
}

const gridOf = ({ series }: ScanInput) => transaxialGrid(series.header.grid);

async function imagesOf(
  { seriesId, series, protocol, regions }: ScanInput,
  job: TaskJob,
): Promise<ScanImages> {
  const sums = await analyserOf(series).scanSums(protocol, regions, job);
  return { space: { kind: 'scan', id: seriesId }, ...sums };
}

/** Everything is registered to the resting pose, which no later change of the regions or the settings can move. */
function restingImagesOf(scan: ScanInput, job: TaskJob): Promise<ScanImages> {
  const motion = scan.protocol.motion === 'off' ? 'auto' : scan.protocol.motion;
  return imagesOf({ ...scan, protocol: { ...scan.protocol, motion }, regions: [] }, job);
}

/** In the pose in which its regions lie. */
const imagesUnderRegions = (scan: ScanInput, job: TaskJob) =>
  scan.needsRestingPose ? restingImagesOf(scan, job) : imagesOf(scan, job);

const placingOptions = ({ series }: ScanInput, job: TaskJob, start?: Transform) => ({
  signal: job.signal,
  onProgress: job.onProgress,
  start,
  transforms: analyserOf(series).transforms,
});

/** The first that can guide the atlas. */
async function guideAmong(anatomies: readonly RegisteredAnatomy[]) {
  for (const { series, alignment } of anatomies) {
    const { record, ...transform } = alignment;
    const image = await frameTasks.readAnatomy(series);
    if (guidesAtlas(series.header, image)) return { space: transform.from, image, transform, record };
  }
  return null;
}

/** The scan's voxels are placed in the anatomy's space, so that labels are resampled only once. */
const readThrough = (path: string, anatomy: StoredSeries, toScan: Transform, grid: Grid) =>
  readRegions(path, placeGrid(inverseOf(toScan), grid), anatomy.header);

/** A batch's regions from their source, through a registration of the anatomy. */
async function drawAgain(
  { warp, path }: { warp?: Warp; path?: string },
  anatomy: StoredSeries,
  toScan: Transform,
  grid: Grid,
  { signal, onProgress }: TaskJob,
): Promise<Region[]> {
  if (!warp) return path ? readThrough(path, anatomy, toScan, grid) : [];
  const t1 = await frameTasks.readAnatomy(anatomy);
  const { regions, groups } = await atlasRegions(await loadAtlas(), warp, grid, {
    signal,
    onProgress,
    toGrid: toScan,
    t1,
  });
  return [...regions, ...groups];
}

export const registrationTasks = {
  async registerAnatomy(
    input: { scan: ScanInput; anatomy: StoredSeries; start: Transform; isNudged: boolean },
    job: TaskJob,
  ): Promise<Required<Alignment>> {
    const { start, isNudged } = input;
    const scan = await restingImagesOf(input.scan, job);
    const anatomy = { space: start.from, image: await frameTasks.readAnatomy(input.anatomy) };
    const options = placingOptions(input.scan, job, isNudged ? start : undefined);
    const { transform, record } = await placeAnatomy(scan, anatomy, options);
    // A pose that failed means nothing, so the image stays where the user saw it.
    return { ...(record.verdict === 'failed' ? start : transform), record };
  },

  measureMotion: (input: FitInput, job: TaskJob) =>
    analyserOf(input.series).motionOf(inputsOf(input), input.protocol, job),

  /** `via` is the registration of the anatomy that guided it, if one did. */
  async layAtlas(
    input: { scan: ScanInput; anatomies: RegisteredAnatomy[]; start?: Transform },
    job: TaskJob,
  ) {
    const { scan, anatomies, start } = input;
    const images = await restingImagesOf(scan, job);
    const guide = await guideAmong(anatomies);
    const { regions, groups, fitted, record } = await placeAtlas(
      images,
      guide,
      gridOf(scan),
      placingOptions(scan, job, start),
    );
    if (!guide || record.kind !== 'atlas-on-anatomy')
      return { regions, groups, warp: fitted, registrations: [record], via: undefined };
    return { regions, groups, warp: fitted, registrations: [guide.record, record], via: guide.transform };
  },

  async startingPlace(
    { scan, other }: { scan: ScanInput; other: ScanInput | null },
    job: TaskJob,
  ): Promise<StartingPlace> {
    if (!other) return atlasAtStart(await loadAtlas(), await restingImagesOf(scan, job));
    const from = await imagesUnderRegions(other, job);
    return scanAtStart(from, other.regions, await restingImagesOf(scan, job));
  },

  cortexSurfaces: async () => cortexSurfaces(await loadAtlas()),

  async carryRegions(
    { scan, other, start }: { scan: ScanInput; other: ScanInput; start?: Transform },
    job: TaskJob,
  ) {
    // The open scan comes last, so that its analyser is the one that is kept.
    const from = await imagesUnderRegions(other, job);
    const to = await restingImagesOf(scan, job);
    const { transform, record } = await placeOtherScan(to, from, placingOptions(scan, job, start));
    const regions = carryRegions(other.regions, placeGrid(transform, gridOf(other)), gridOf(scan));
    return { regions, transform, record };
  },

  /** The labels are copied beside the scan, so that the library need not know the path, which may name the patient. */
  async readRegionsOnAnatomy(input: { series: StoredSeries; anatomy: RegisteredAnatomy; path: string }) {
    const { series, anatomy, path } = input;
    const regions = await readThrough(
      path,
      anatomy.series,
      anatomy.alignment,
      transaxialGrid(series.header.grid),
    );
    return { regions, labelsCopy: await copyLabels(path, series.folder, `labels-${randomUUID()}`) };
  },

  /** Gives each batch's regions where they lie now, and the groups that were made up of them. */
  async followAnatomy(
    input: {
      series: StoredSeries;
      anatomy: RegisteredAnatomy;
      batches: RegionBatch[];
      regions: RegionRecord[];
    },
    job: TaskJob,
  ) {
    const { series, anatomy, batches, regions } = input;
    const grid = transaxialGrid(series.header.grid);
    let lacksLabels = false;
    const moved: RegionRecord[][] = [];
    for (const batch of batches) {
      const copy = batch.labelsCopy && join(series.folder, batch.labelsCopy);
      const path = copy && existsSync(copy) ? copy : undefined;
      lacksLabels ||= !batch.warp && !path;
      const drawing = async (transform: Transform) => ({
        transform,
        regions: await drawAgain({ warp: batch.warp, path }, anatomy.series, transform, grid, job),
      });
      const own = regions.filter(({ id }) => batch.regionIds.includes(id));
      moved.push(
        own.length
          ? followRegions(own, await drawing(batch.via!), await drawing(anatomy.alignment), grid)
          : [],
      );
    }
    const unmoved = regions.filter(({ id }) => !batches.some(({ regionIds }) => regionIds.includes(id)));
    const before = regions.filter((region) => !unmoved.includes(region));
    return { moved, lacksLabels, groups: followGroups(unmoved, before, moved.flat(), grid) };
  },
};
