import { scaleLinear } from 'd3-scale';
import { rounded } from '#shared/text/format';
import { COLOUR_MAPS, type Rgb } from '#shared/display/colour-maps';
import { fuse } from '#shared/display/fusion';
import { eachAxis, spacingMm, transform, type Volume } from '#shared/imaging/grid';
import type { Framing } from '#shared/display/planes';
import { sliceOf } from '#shared/display/slices';
import { newUid, type Instance } from '../encode';
import { STORAGE } from '../uids';
import { seriesAttributes } from './composite';
import type { MapExport } from './map-forms';
import { derivationOf, quantityOf } from './map-record';
import { Picture } from './picture';
import { sourceImages } from './planes';

export const CAPTURE = {
  width: 600,
  height: 560,
  image: { left: 28, top: 60, side: 464 },
  bar: { left: 526, top: 164, width: 16 },
};
const MARGIN = 1.25;
const BRIGHT: Rgb = [240, 242, 245];
const DIM: Rgb = [165, 172, 184];

/** A square around every estimate of the map, the same for all slices. */
function framingOf({ grid, values }: Volume): Framing {
  const low = [Infinity, Infinity];
  const high = [0, 0];
  const [width, height] = grid.size;
  for (let at = 0; at < values.length; at++) {
    if (Number.isNaN(values[at])) continue;
    const i = at % width;
    const j = Math.floor(at / width) % height;
    if (i < low[0]) low[0] = i;
    if (i > high[0]) high[0] = i;
    if (j < low[1]) low[1] = j;
    if (j > high[1]) high[1] = j;
  }
  const spacing = spacingMm(grid);
  const sideMm = MARGIN * Math.max(...[0, 1].map((axis) => (high[axis] - low[axis] + 1) * spacing[axis]));
  const corner = (half: number) =>
    eachAxis((axis) => (axis === 2 ? 0 : (low[axis] + high[axis]) / 2 + (half * sideMm) / spacing[axis]));
  return { width: CAPTURE.image.side, height: CAPTURE.image.side, from: corner(-0.5), to: corner(0.5) };
}

/** All that is the same on every slice: titles, sides and the colour bar. */
function legend({ record, display }: MapExport): Picture {
  const { width, height, image, bar } = CAPTURE;
  const picture = new Picture(width, new Uint8ClampedArray(3 * width * height));
  picture.write(`${record.MeasureTitle}, ${quantityOf(record)}`, 14, 26, 17, BRIGHT);
  picture.write(`${record.Model.toUpperCase()}: ${record.ModelTitle}`, 14, 46, 12, DIM);
  picture.write('R', 15, image.top + image.side / 2 + 6, 18, BRIGHT, 0.5);
  picture.write('L', image.left + image.side + 13, image.top + image.side / 2 + 6, 18, BRIGHT, 0.5);
  picture.write(`Voxkin ${record.SoftwareVersion}, for research use`, width - 14, height - 14, 12, DIM, 1);

  const { colours } = COLOUR_MAPS[display.colourMap];
  const bottom = bar.top + colours.length;
  const toRow = scaleLinear(display.range, [bottom, bar.top]);
  colours.forEach((colour, entry) => {
    const isHidden = display.threshold !== null && toRow.invert(bottom - entry - 1) <= display.threshold;
    // As on screen, the bar lies over every grey, so that it holds each colour that the slices can.
    for (let x = 0; x < (isHidden ? 2 : bar.width); x++) {
      picture.blend(bar.left + x, bottom - entry - 1, [255, 255, 255], x / (bar.width - 1));
      picture.blend(bar.left + x, bottom - entry - 1, colour, display.opacity);
    }
  });
  for (const tick of toRow.ticks(5)) {
    const row = Math.min(bottom - 1, Math.round(toRow(tick)));
    picture.fill(bar.left + bar.width, row, 4, 1, DIM);
    picture.write(rounded(tick), bar.left + bar.width + 7, row + 4, 12, BRIGHT);
  }
  picture.write(record.Measure, bar.left - 4, bar.top - (record.Units ? 30 : 14), 14, BRIGHT);
  picture.write(record.Units, bar.left - 4, bar.top - 14, 12, DIM);
  return picture;
}

/** Each slice as the viewer shows it, over `base`, which may be on any grid. */
export function* colourCaptures(input: MapExport, base: Volume): Iterable<Instance> {
  const { subject, map, record, display } = input;
  const { width, height, image } = CAPTURE;
  const series = {
    ...seriesAttributes(subject, input.label),
    SOPClassUID: STORAGE.secondaryCapture,
    Modality: 'OT',
    ConversionType: 'WSD',
    ImageType: ['DERIVED', 'SECONDARY'],
    DerivationDescription: derivationOf(record),
    PatientOrientation: ['L', 'P'],
    // This attribute is about text that identifies the patient, and there is none.
    BurnedInAnnotation: 'NO',
    Columns: width,
    Rows: height,
    SamplesPerPixel: 3,
    PhotometricInterpretation: 'RGB',
    PlanarConfiguration: 0,
    BitsAllocated: 8,
    BitsStored: 8,
    HighBit: 7,
    PixelRepresentation: 0,
    _vrMap: { PixelData: 'OB' },
  };
  const framing = framingOf(map);
  const { pixels: blank } = legend(input);
  const scale = { ...display, colours: COLOUR_MAPS[display.colourMap].colours };
  const fused = new Uint8ClampedArray(4 * image.side ** 2);
  const depth = map.grid.size[2];
  for (let k = 0; k < depth; k++) {
    fuse(fused, [image.side, image.side], 'axial', framing, {
      base: { slice: sliceOf(base, map.grid, 'axial', k), window: display.window },
      overlay: { slice: sliceOf(map, map.grid, 'axial', k), scale, opacity: display.opacity },
      smooth: display.smooth,
    });
    const pixels = blank.slice();
    for (let y = 0; y < image.side; y++) {
      for (let x = 0; x < image.side; x++) {
        const rgbaAt = 4 * (x + y * image.side);
        const rgbAt = 3 * (image.left + x + (image.top + y) * width);
        for (let channel = 0; channel < 3; channel++) pixels[rgbAt + channel] = fused[rgbaAt + channel];
      }
    }
    const middle = eachAxis((axis) => (axis === 2 ? k : (framing.from[axis] + framing.to[axis]) / 2));
    const label = `Slice ${k + 1} of ${depth}, z ${transform(map.grid.voxelToRas, middle)[2].toFixed(1)} mm`;
    new Picture(width, pixels).write(label, 14, height - 14, 12, DIM);
    const sources = sourceImages(subject, map.grid, k);
    yield {
      ...series,
      ...(sources.length && { SourceImageSequence: sources }),
      SOPInstanceUID: newUid(),
      InstanceNumber: k + 1,
      PixelData: pixels.buffer,
    };
  }
}
