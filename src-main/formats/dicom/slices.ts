import type { Vec3 } from '#shared/imaging/grid';
import type { Attributes } from './attributes';
import { parseDate, parseTime } from './clock';
import { localMoment } from './local-time';
import type { DicomFile } from './part10';
import type { PixelStore } from './pixels';

/** One two-dimensional image: a classic file, or one frame of a multi-frame object. */
export interface Slice {
  store: PixelStore;
  indexInFile: number;
  sopClassUid: string;
  sopInstanceUid: string;
  /** NaN where the file has no position. */
  positionLps: Vec3;
  slope: number;
  intercept: number;
  /** False where the file gives no slope, so that 1 stands in for it. */
  statesSlope: boolean;
  /** Of the rescaled values. */
  unit: string | null;
  /** The moment at which its acquisition started. */
  acquiredSec: number | null;
  /** FrameReferenceTime, whose meaning differs between vendors. */
  referenceSec: number | null;
  durationSec: number | null;
  decayFactor: number | null;
  /** Its place among all images of the series, from 1. */
  imageIndex: number | null;
}

const UNITS: Record<string, string | null> = {
  BQML: 'Bq/mL',
  'BQ/ML': 'Bq/mL',
  GML: 'SUV',
  CM2ML: 'SUVbsa',
  CNTS: 'counts',
  CPS: 'counts/s',
  MLML: 'mL/mL',
  MLMINML: 'mL/min/mL',
  NONE: null,
  US: null,
  '1': null,
  '': null,
};

function unitOf(image: Attributes): string | null {
  const code =
    image.items('MeasurementUnitsCodeSequence')[0]?.code('CodeValue') ||
    image.code('Units') ||
    image.code('RescaleType');
  // An SUV by lean or ideal weight is in g/mL too, and must not pass for one by weight.
  const suvType = code === 'GML' ? image.code('SUVType') : /\{SUV(.*)\}/.exec(code)?.[1];
  if (suvType !== undefined) return `SUV${suvType.toLowerCase().replace(/^bw$|[^a-z\d]/g, '')}`;
  return Object.hasOwn(UNITS, code.toUpperCase()) ? UNITS[code.toUpperCase()] : code;
}

function rescaleOf(image: Attributes): Pick<Slice, 'slope' | 'intercept' | 'unit'> {
  const unit = unitOf(image);
  // A real world value mapping starts from the stored values, so it replaces the rescale.
  const mappedSlope = image.float64('RealWorldValueSlope');
  if (mappedSlope !== null) {
    return { slope: mappedSlope, intercept: image.float64('RealWorldValueIntercept') ?? 0, unit };
  }
  const slope = image.number('RescaleSlope') ?? 1;
  const intercept = image.number('RescaleIntercept') ?? 0;
  // Philips also writes these factors into files that are already in Bq/mL.
  if (unit === 'counts' && /philips/i.test(image.code('Manufacturer'))) {
    const toActivity = image.number('PhilipsActivityScaleFactor');
    const factor = toActivity || image.number('PhilipsSuvScaleFactor');
    if (factor) {
      return { slope: slope * factor, intercept: intercept * factor, unit: toActivity ? 'Bq/mL' : 'SUV' };
    }
  }
  return { slope, intercept, unit };
}

function acquiredSec(image: Attributes): number | null {
  const ofFrame = localMoment(image, 'FrameAcquisitionDateTime');
  if (ofFrame !== null) return ofFrame;
  const timeSec = parseTime(image.code('AcquisitionTime'));
  if (timeSec === null) return localMoment(image, 'AcquisitionDateTime');
  const date = image.code('AcquisitionDate') || image.code('SeriesDate') || image.code('StudyDate');
  return (parseDate(date) ?? 0) + timeSec;
}

const LONGEST_MS = 2 ** 31;
const fromMs = (ms: number | null) => (ms !== null && Math.abs(ms) < LONGEST_MS ? ms / 1000 : null);

export function pixelStoreOf({ attributes, pixels, ...file }: DicomFile): PixelStore | null {
  if (!pixels) return null;
  const bitsAllocated = attributes.uint16('BitsAllocated') ?? 0;
  return {
    ...file,
    ...pixels,
    pixelCount: (attributes.uint16('Rows') ?? 0) * (attributes.uint16('Columns') ?? 0),
    imageCount: attributes.number('NumberOfFrames') || 1,
    bitsAllocated,
    bitsStored: attributes.uint16('BitsStored') || bitsAllocated,
    signed: attributes.uint16('PixelRepresentation') === 1,
  };
}

export function sliceOf(image: Attributes, store: PixelStore, indexInFile: number): Slice {
  const [x = NaN, y = NaN, z = NaN] = image.numbers('ImagePositionPatient');
  return {
    store,
    indexInFile,
    sopClassUid: image.code('SOPClassUID'),
    sopInstanceUid: image.code('SOPInstanceUID'),
    positionLps: [x, y, z],
    ...rescaleOf(image),
    statesSlope: (image.float64('RealWorldValueSlope') ?? image.number('RescaleSlope')) !== null,
    acquiredSec: acquiredSec(image),
    referenceSec: fromMs(image.number('FrameReferenceTime')),
    durationSec: fromMs(image.float64('FrameAcquisitionDuration') ?? image.number('ActualFrameDuration')),
    decayFactor: image.number('DecayFactor'),
    imageIndex: image.uint16('ImageIndex'),
  };
}
