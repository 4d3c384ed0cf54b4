import type { StoredAnalysis } from '#main/library/analyses';
import { readMap, readPackedMap, readVoxel } from '#main/library/map-files';
import type { StoredSeries } from '#main/library/series';
import { underPresentNames } from '#main/operations/present-names';
import type { RegionCurve } from '#shared/contract/results';
import type { Region } from '#shared/contract/scan';
import type { CurveAnswer, RegionalTable } from '#shared/contract/ipc/analysis';
import { everyFrame, timingSettingsOf } from '#shared/acquisition/timing';
import type { Corrections } from '#shared/contract/acquisition';
import { transaxialGrid } from '#shared/imaging/orientation';
import type { VoxelSet } from '#shared/imaging/voxel-set';
import { reviewCurve } from '#shared/kinetics/fitting/curve-fit';
import { measuresOf } from '#shared/kinetics/fitting/estimator';
import { regionalStatistics } from '#shared/kinetics/regional/map-statistics';
import { fitRegions, regionalColumns } from '#shared/kinetics/regional/standard-errors';
import { agreementOf } from '#shared/trust/agreement';
import { correctedCurve } from './corrected-curve';
import type { TaskJob } from './job';
import { analyserOf } from './open-scan';

interface MapInput {
  series: StoredSeries;
  analysis: StoredAnalysis;
  methodId: string;
  measureId: string;
}

interface RegionalInput extends MapInput {
  /** Whose names the regions get. */
  presentRegions?: readonly Region[];
}

interface CurveInput {
  series: StoredSeries;
  corrections: Corrections;
  voxels: VoxelSet;
  reference: VoxelSet | null;
  result: { analysis: StoredAnalysis; methodId: string; ofVoxel: boolean } | null;
}

async function statisticsOf({ series, analysis, methodId, measureId }: MapInput, regions: readonly Region[]) {
  if (!analysis.methods.some((method) => method.methodId === methodId)) return [];
  const map = await readMap(analysis, transaxialGrid(series.header.grid), methodId, measureId);
  return regionalStatistics(map, regions);
}

export const resultTasks = {
  readMap: ({ analysis, methodId, measureId }: MapInput) => readPackedMap(analysis, methodId, measureId),

  async readCurve(
    { series, corrections, voxels, reference, result }: CurveInput,
    job: TaskJob,
  ): Promise<CurveAnswer> {
    const analyser = analyserOf(series);
    const motion = result?.analysis.plan.motion;
    const asTaken = { ...everyFrame(corrections), motion };
    const { frames, frameIndices } = analyser.timing(asTaken);
    const [own, other] = await analyser.curves(reference ? [voxels, reference] : [voxels], asTaken, job);
    const answer = {
      frames,
      frameIndices,
      measured: own.values,
      reference: other?.values ?? null,
      review: null,
    };
    if (!result) return answer;

    const { analysis, methodId, ofVoxel } = result;
    const { plan } = analysis;
    const isCorrected = plan.protocol.pvc !== 'none';
    const curve: Pick<RegionCurve, 'values' | 'isUnreliable'> | null = isCorrected
      ? await correctedCurve(analyser, analysis, { voxels, ofVoxel }, job)
      : (await analyser.curves([voxels], { ...timingSettingsOf(plan.protocol), motion }, job))[0];
    if (!curve) return answer;
    const known = ofVoxel ? await readVoxel(analysis, methodId, voxels[0]) : undefined;
    const review = reviewCurve(plan.setup, methodId, { name: '', values: curve.values }, known);
    const { tstarMin } = plan.setup;
    return {
      ...answer,
      review: {
        ...review,
        frameIndices: plan.frameIndices,
        // A region has no value of a map that is made of voxels alone, as the standard error's is.
        measures: measuresOf(plan.setup, methodId).filter(({ id }) => id in review.estimates),
        tstarMin,
        isCorrected,
        isRoughlyOutlined: !!curve.isUnreliable,
      },
    };
  },

  async regionalTable(input: RegionalInput): Promise<RegionalTable> {
    const { plan, regions } = await underPresentNames(input.analysis, input.presentRegions);
    return {
      statistics: await statisticsOf(input, regions),
      fits: fitRegions(plan, input.methodId),
      measures: regionalColumns(plan.setup, input.methodId),
      roughlyOutlined: plan.regionCurves.flatMap(({ name, isUnreliable }) => (isUnreliable ? [name] : [])),
      scores: plan.normals?.methodId === input.methodId ? plan.normals.regions : [],
    };
  },

  async agreement(input: RegionalInput) {
    const { plan, regions } = await underPresentNames(input.analysis, input.presentRegions);
    return agreementOf(plan, input.methodId, await statisticsOf(input, regions));
  },
};
