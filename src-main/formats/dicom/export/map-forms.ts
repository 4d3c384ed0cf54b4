import type { Display } from '#shared/contract/dicom';
import { rounded } from '#shared/text/format';
import { planeLength, type Volume } from '#shared/imaging/grid';
import { quantileOfPlanes } from '#shared/imaging/mask';
import { decimal, newUid, type Instance } from '../encode';
import { STORAGE } from '../uids';
import { clipped, code, seriesAttributes, type Subject, type SeriesLabel } from './composite';
import { derivationOf, petUnits, PRIVATE_SCHEME, unitsCode, type MapRecord } from './map-record';
import { multiFrameAttributes, planeGeometry, sourceImages } from './planes';

export interface MapExport {
  subject: Subject;
  /** On an `axialGrid`. */
  map: Volume;
  record: MapRecord;
  display: Display;
  label: SeriesLabel;
}

const LARGEST_STORED = 32767;

const windowOf = ({ range: [low, high] }: Display) => ({
  WindowCenter: decimal((low + high) / 2),
  WindowWidth: decimal(high - low),
  // The default function allows no width below 1, and shifts the centre by a half.
  VOILUTFunction: 'LINEAR_EXACT',
});

/** One slope for a whole map. A few wild estimates are clipped, rather than left to coarsen all others. */
export function integerScale(values: Float32Array): { slope: number; limit: number; clippedCount: number } {
  const sizes = values.map((value) => Math.abs(value) || NaN);
  const usual = quantileOfPlanes([sizes], 0.9);
  const high = quantileOfPlanes([sizes], 0.99);
  const largest = quantileOfPlanes([sizes], 1);
  const limit = Math.min(largest, 10 * high, 100 * usual) || 1;
  const clippedCount = sizes.reduce((count, size) => count + Number(size > limit), 0);
  return { slope: Number(decimal(limit / LARGEST_STORED)), limit, clippedCount };
}

export const clippingRemark = ({ limit, clippedCount }: ReturnType<typeof integerScale>) =>
  clippedCount ? `${clippedCount} values beyond ±${rounded(limit)} are clipped in the PET form` : '';

export function* petImages(input: MapExport, scale: ReturnType<typeof integerScale>): Iterable<Instance> {
  const { subject, map, record, display, label } = input;
  const { size, orientation, measures, position } = planeGeometry(map.grid);
  const remark = ['Voxels without an estimate are 0', clippingRemark(scale)].filter(Boolean).join('. ');
  const series = {
    ...seriesAttributes(subject, label),
    ...size,
    ...orientation,
    ...measures,
    ...windowOf(display),
    SOPClassUID: STORAGE.pet,
    Modality: 'PT',
    ImageType: ['DERIVED', 'PRIMARY'],
    DerivationDescription: derivationOf(record, remark),
    SeriesType: ['STATIC', 'IMAGE'],
    Units: petUnits(record),
    ...(petUnits(record) === 'GML' && { SUVType: 'BW' }),
    CountsSource: 'EMISSION',
    NumberOfSlices: map.grid.size[2],
    // A map is no activity: with no dose and no correction, nothing invites a viewer to rescale it.
    DecayCorrection: 'NONE',
    CorrectedImage: '',
    CollimatorType: '',
    RadiopharmaceuticalInformationSequence: [],
    PatientOrientationCodeSequence: [],
    PatientGantryRelationshipCodeSequence: [],
    AcquisitionDate: '',
    AcquisitionTime: '',
    ActualFrameDuration: null,
    FrameReferenceTime: 0,
    BitsAllocated: 16,
    BitsStored: 16,
    HighBit: 15,
    PixelRepresentation: 1,
    RescaleIntercept: 0,
    RescaleSlope: decimal(scale.slope),
    _vrMap: { PixelData: 'OW' },
  };
  const length = planeLength(map.grid);
  for (let k = 0; k < map.grid.size[2]; k++) {
    const stored = new Int16Array(length);
    for (let at = 0; at < length; at++) {
      const steps = Math.round(map.values[k * length + at] / scale.slope);
      stored[at] = Math.max(-LARGEST_STORED, Math.min(LARGEST_STORED, steps));
    }
    const sources = sourceImages(subject, map.grid, k);
    yield {
      ...series,
      ...position(k),
      ...(sources.length && { SourceImageSequence: sources }),
      SOPInstanceUID: newUid(),
      InstanceNumber: k + 1,
      ImageIndex: k + 1,
      PixelData: stored.buffer,
    };
  }
}

export function parametricMap({ subject, map, record, display, label }: MapExport): Instance {
  const type = ['DERIVED', 'PRIMARY', 'VOLUME', 'QUANTITY'];
  const lowest = quantileOfPlanes([map.values], 0) || 0;
  const highest = quantileOfPlanes([map.values], 1) || 0;
  const concept = (name: ReturnType<typeof code>, id: string, title: string) => ({
    ValueType: 'CODE',
    ConceptNameCodeSequence: name,
    ConceptCodeSequence: code(clipped(id, 16), PRIVATE_SCHEME, clipped(title, 64)),
  });
  const mapping = {
    LUTLabel: clipped(record.Measure, 16),
    LUTExplanation: clipped(record.MeasureTitle, 64),
    MeasurementUnitsCodeSequence: unitsCode(record),
    DoubleFloatRealWorldValueFirstValueMapped: lowest,
    DoubleFloatRealWorldValueLastValueMapped: highest,
    RealWorldValueIntercept: 0,
    RealWorldValueSlope: 1,
    QuantityDefinitionSequence: [
      concept(code('246205007', 'SCT', 'Quantity'), record.Measure, record.MeasureTitle),
      concept(code('370129005', 'SCT', 'Measurement Method'), record.Model, record.ModelTitle),
    ],
  };
  return {
    ...seriesAttributes(subject, label),
    ...multiFrameAttributes(subject, map.grid, {
      frames: Array.from({ length: map.grid.size[2] }, (_, k) => ({ k })),
      derivation: code('KINETIC', PRIVATE_SCHEME, 'Tracer kinetic modelling'),
      sharedGroups: {
        PixelValueTransformationSequence: [{ RescaleIntercept: 0, RescaleSlope: 1, RescaleType: 'US' }],
        FrameVOILUTSequence: [windowOf(display)],
        ParametricMapFrameTypeSequence: [{ FrameType: type }],
        RealWorldValueMappingSequence: [mapping],
        FrameAnatomySequence: [
          { AnatomicRegionSequence: code('12738006', 'SCT', 'Brain'), FrameLaterality: 'U' },
        ],
      },
    }),
    SOPClassUID: STORAGE.parametricMap,
    SOPInstanceUID: newUid(),
    Modality: 'PT',
    ImageType: type,
    DerivationDescription: derivationOf(record, 'Voxels without an estimate are NaN'),
    ContentLabel: clipped(record.Measure.toUpperCase().replace(/[^A-Z0-9]/g, '_'), 16),
    ContentDescription: clipped(record.MeasureTitle, 64),
    ContentQualification: 'RESEARCH',
    AcquisitionContextSequence: [],
    PresentationLUTShape: 'IDENTITY',
    BurnedInAnnotation: 'NO',
    RecognizableVisualFeatures: 'NO',
    BitsAllocated: 32,
    FloatPixelData: map.values.slice().buffer,
  };
}
