import { placeAnatomy, placeAtlas, placeOtherScan } from '#main/analysis/prepare/placement';
import { loadAtlas } from '#main/formats/atlas-files';
import { readRegions } from '#main/formats/labels/labels';
import type { StoredSeries } from '#main/library/series';
import { atlasRegions } from '#shared/atlas/regions';
import type { Alignment, RegionBatch, RegionRecord } from '#shared/contract/ipc/records';
import type { ScanProtocol } from '#shared/contract/protocol';
import type { Region, SeriesHeader } from '#shared/contract/scan';
import { cortexSurfaces } from '#shared/display/cortex-surface';
import { carryRegions } from '#shared/imaging/carry-regions';
import type { Grid } from '#shared/imaging/grid';
import { transaxialGrid } from '#shared/imaging/orientation';
import { inverseOf, placeGrid, type Transform } from '#shared/imaging/space';
import type { ScanImages } from '#shared/registration/inputs';
import { followGroups, followRegions } from '#shared/registration/follow';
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

/** Everything is registered to the resting pose, which no later change of the regions can move. */
const restingImagesOf = (scan: ScanInput, job: TaskJob) => imagesOf({ ...scan, regions: [] }, job);

async function placed({ series, alignment: { record, ...transform } }: RegisteredAnatomy) {
  return { space: transform.from, image: await frameTasks.readAnatomy(series), transform, record };
}

/** The scan's voxels are placed in the anatomy's space, so that labels are resampled only once. */
const readThrough = (path: string, anatomy: StoredSeries, toScan: Transform, grid: Grid) =>
  readRegions(path, placeGrid(inverseOf(toScan), grid), anatomy.header);

/** A batch's regions from their source, through a registration of the anatomy. None from a file that has gone. */
async function drawAgain(
  { warp, path }: RegionBatch,
  anatomy: StoredSeries,
  toScan: Transform,
  grid: Grid,
  { signal, onProgress }: TaskJob,
): Promise<Region[]> {
  if (!warp) return path ? readThrough(path, anatomy, toScan, grid).catch(() => []) : [];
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
    const options = { ...job, start: isNudged ? start : undefined };
    const { transform, record } = await placeAnatomy(scan, anatomy, options);
    // A pose that failed means nothing, so the image stays where the user saw it.
    return { ...(record.verdict === 'failed' ? start : transform), record };
  },

  measureMotion: (input: FitInput, job: TaskJob) =>
    analyserOf(input.series).motionOf(inputsOf(input), input.protocol, job),

  async layAtlas(
    input: { scan: ScanInput; anatomy: RegisteredAnatomy | null; start?: Transform },
    job: TaskJob,
  ) {
    const { scan, anatomy, start } = input;
    const images = await restingImagesOf(scan, job);
    const atlas = await placeAtlas(images, anatomy && (await placed(anatomy)), gridOf(scan), {
      ...job,
      start,
    });
    return { regions: atlas.regions, groups: atlas.groups, warp: atlas.fitted, record: atlas.record };
  },

  cortexSurfaces: async () => cortexSurfaces(await loadAtlas()),

  async carryRegions(
    { scan, other, start }: { scan: ScanInput; other: ScanInput; start?: Transform },
    job: TaskJob,
  ) {
    // The open scan comes last, so that its analyser is the one that is kept.
    const from = await imagesOf(other, job);
    const { transform, record } = await placeOtherScan(await restingImagesOf(scan, job), from, {
      ...job,
      start,
    });
    const regions = carryRegions(other.regions, placeGrid(transform, gridOf(other)), gridOf(scan));
    return { regions, transform, record };
  },

  readRegionsOnAnatomy: ({
    header,
    anatomy,
    path,
  }: {
    header: SeriesHeader;
    anatomy: RegisteredAnatomy;
    path: string;
  }) => readThrough(path, anatomy.series, anatomy.alignment, transaxialGrid(header.grid)),

  /** Gives each batch's regions where they lie now, and the groups that were made up of them. */
  async followAnatomy(
    input: {
      header: SeriesHeader;
      anatomy: RegisteredAnatomy;
      batches: RegionBatch[];
      regions: RegionRecord[];
    },
    job: TaskJob,
  ) {
    const { anatomy, batches, regions } = input;
    const grid = transaxialGrid(input.header.grid);
    const moved: RegionRecord[][] = [];
    for (const batch of batches) {
      const drawing = async (transform: Transform) => ({
        transform,
        regions: await drawAgain(batch, anatomy.series, transform, grid, job),
      });
      const own = regions.filter(({ id }) => batch.regionIds.includes(id));
      moved.push(followRegions(own, await drawing(batch.via!), await drawing(anatomy.alignment), grid));
    }
    const unmoved = regions.filter(({ id }) => !batches.some(({ regionIds }) => regionIds.includes(id)));
    const before = regions.filter((region) => !unmoved.includes(region));
    return { moved, groups: followGroups(unmoved, before, moved.flat(), grid) };
  },
};
