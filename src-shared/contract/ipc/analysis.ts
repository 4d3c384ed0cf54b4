import { z } from 'zod';
import type { Volume } from '../../imaging/grid';
import type { Plane } from '../../display/planes';
import type { Slice } from '../../display/slices';
import type { Frames } from '../../acquisition/frames';
import { refuseOtherTracer } from '../../acquisition/tracers/suitability';
import type { PlasmaInput } from '../../kinetics/plasma/input';
import type { RegionStatistics } from '../../kinetics/regional/map-statistics';
import type { ExperimentResult } from '../../simulation/experiments/experiment';
import type { Advice } from '../../trust/advice';
import type { Agreement } from '../../trust/agreement';
import { statedOfSamples } from '../blood-settings';
import { scanProtocolSchema, type Protocol, type ScanProtocol } from '../protocol';
import type { CurveFit, CurveReview, Measure, RegionScore } from '../results';
import type { Region } from '../scan';
import { storedMotion } from '../stored/plan';
import { call, id, returns, userText, type Parcel } from './call';
import { mapKeySchema, regionSchema, type AnalysisRecord, type Attachments, type PackedMap } from './records';

const index = z.number().int().nonnegative();
const voxels = regionSchema.shape.voxels;
/** A result's, by which frames are realigned. Without it they are as they were taken. */
const motion = storedMotion.optional();

/** One frame's three planes through a voxel: all that the cine needs, and a fiftieth of the frame. */
export type FramePlanes = Record<Plane, Slice>;

/** A part of a fit's answer: the slices of one map that were fitted since the last part. */
export interface FittedSlices {
  methodId: string;
  measure: Measure;
  /** Each mask is indexed from the start of its slice. */
  slices: (PackedMap & { slice: number })[];
  isLast: boolean;
}

/** Curves over every frame of the scan, with the fit over those that a result used. */
export interface CurveAnswer {
  frames: Frames;
  frameIndices: number[];
  measured: number[];
  reference: number[] | null;
  /** Where it `isCorrected` for partial volume, its curve is not the measured one, and may rest on a rough outline. */
  review:
    | (CurveReview & {
        frameIndices: number[];
        measures: Measure[];
        tstarMin: number;
        isCorrected: boolean;
        isRoughlyOutlined: boolean;
      })
    | null;
}

export interface RegionalTable {
  /** Empty unless the method was set against a normal database. */
  scores: RegionScore[];
  /** Empty for a method that gives no map. */
  statistics: RegionStatistics[];
  /** The fits of the regions' mean curves. */
  fits: CurveFit[];
  measures: Measure[];
  /** The regions whose corrected values can be far off, in the map as in their fits. */
  roughlyOutlined: string[];
}

/**
 * A protocol from elsewhere, for one scan. What describes a scan's own files and frames stays that scan's, and
 * so does what was said of its blood samples, where the protocol has only the default. One that was made for
 * another tracer than the scan's is refused.
 */
export function adoptProtocol(protocol: Protocol, own: ScanProtocol, tracer: string | null): ScanProtocol {
  const { tracers, ...settings } = protocol;
  refuseOtherTracer({ tracers }, tracer);
  return {
    ...settings,
    reference: protocol.reference.length ? protocol.reference : own.reference,
    plasma: { ...protocol.plasma, ...statedOfSamples(own.plasma), ...statedOfSamples(protocol.plasma) },
    edits: own.edits,
  };
}

export const attachmentKinds = z.enum(['blood', 'referenceTable', 'mask']);

export const analysisCalls = {
  'series.readFrames': call(
    { seriesId: id, frameIndices: z.array(index), motion },
    returns<Parcel<Volume>>(),
  ),
  'series.readPlanes': call(
    { seriesId: id, frameIndex: index, voxel: z.tuple([index, index, index]), motion },
    returns<Parcel<FramePlanes>>(),
  ),
  /** No tokens remove what is attached. Blood tables are added to those that are there. */
  'series.attach': call(
    { seriesId: id, kind: attachmentKinds, tokens: z.array(id) },
    returns<{ attachments: Attachments; inputsDigest: string }>(),
  ),
  /** With `analysisId`, the regions are those that this result was measured in. */
  'regions.saveFile': call({ seriesId: id, analysisId: id.optional() }, returns<string | null>()),

  /** Sends the `preview` map as `FittedSlices`, starting with `firstSlices`. */
  'analysis.fit': call(
    {
      seriesId: id,
      protocol: scanProtocolSchema,
      live: z.boolean(),
      firstSlices: z.array(index),
      preview: z.strictObject({ methodId: userText, measureId: userText }),
    },
    returns<AnalysisRecord>(),
  ),
  'analysis.curve': call(
    {
      seriesId: id,
      voxels,
      reference: voxels.nullable(),
      /** With `ofVoxel`, the estimates are those in the result's maps. */
      result: z.strictObject({ analysisId: id, methodId: userText, ofVoxel: z.boolean() }).nullable(),
    },
    returns<CurveAnswer>(),
  ),
  'analysis.plasma': call(
    { seriesId: id, protocol: scanProtocolSchema },
    returns<Pick<PlasmaInput, 'steps' | 'problems' | 'changes'>>(),
  ),

  'analysis.advise': call({ seriesId: id, protocol: scanProtocolSchema }, returns<Advice>()),
  'simulation.run': call(
    { experiment: z.enum(['logan2011', 'seo2015', 'denoising']), count: index },
    returns<ExperimentResult>(),
  ),

  'results.readMap': call(mapKeySchema.shape, returns<Parcel<PackedMap>>()),
  /** As they were at the fit, with any outlines that were fitted. */
  'results.regions': call({ analysisId: id }, returns<Region[]>()),
  'results.agreement': call(mapKeySchema.shape, returns<Agreement | null>()),
  'results.table': call(mapKeySchema.shape, returns<RegionalTable>()),
};
