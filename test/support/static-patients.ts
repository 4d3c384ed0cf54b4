// Static florbetaben scans of one head, whose uptake and so whose SUVR and SUV are known.
import { loadAtlas } from '#main/formats/atlas-files';
import { blur } from '#shared/imaging/gaussian';
import { planeLength } from '#shared/imaging/grid';
import { rigidAffine } from '#shared/imaging/pose';
import { Random } from '#shared/numerics/random';
import { writeDicomSeries } from './dicom-series';
import { centredGrid, reshaped, templateHead, waves } from './heads';

const CENTRE = [0, -18, 8];
export const GRID = centredGrid([46, 54, 44], 4, CENTRE);
export const DOSE_MBQ = 300;
export const WEIGHT_KG = 75;
const WAIT_SEC = 5400;
const HALF_LIFE_SEC = 6586.2;

const pose = rigidAffine({ shiftMm: [3, -2, 0], turnDeg: [6, 0, 3] }, CENTRE);
export const { labels } = reshaped(templateHead(await loadAtlas()), GRID, pose, [waves(3, 2)]);

const isIn = (label, ...numbers) => numbers.includes(label);

/** The cerebellum has an SUV of 1 throughout, so any other SUV is also an SUVR. */
function suvOf(label, { cortex = 1.2, leftPutamen = 1.6 }) {
  if (label >= 1000) return cortex;
  if (label === 12) return leftPutamen;
  if (label === 51) return 1.6;
  if (isIn(label, 7, 8, 46, 47)) return 1;
  if (isIn(label, 4, 5, 14, 15, 43, 44)) return 0.1;
  if (label === 250) return 0.4;
  return label ? 1.6 : 0;
}

export function trueSuv(uptake = {}) {
  const values = Float32Array.from(labels.values, (label) => suvOf(label, uptake));
  blur({ grid: GRID, values }, 5);
  return values;
}

/** As a scanner writes it: in Bq/mL, decay-corrected to the scan's start. `edit` changes each image. */
export function writeStaticScan(
  folder,
  { uptake, id = 'A', ageYears = 70, frameCount = 1, seed = 1, noise = 0.05, edit } = {},
) {
  const suv = trueSuv(uptake);
  const bqPerSuv = ((1e6 * DOSE_MBQ) / (1000 * WEIGHT_KG)) * 2 ** (-WAIT_SEC / HALF_LIFE_SEC);
  const random = new Random(seed);
  function* planes() {
    const errors = new Float32Array(suv.length);
    for (let frame = 0; frame < frameCount; frame++) {
      random.fillNormal(errors);
      const values = suv.map((value, at) => bqPerSuv * value * (1 + noise * errors[at]));
      for (let at = 0; at < values.length; at += planeLength(GRID))
        yield values.subarray(at, at + planeLength(GRID));
    }
  }
  const durationSec = Array(frameCount).fill(1200 / frameCount);
  return writeDicomSeries(folder, {
    grid: GRID,
    acquisition: {
      startSec: durationSec.map((length, frame) => frame * length),
      durationSec,
      injectionSec: -WAIT_SEC,
      decay: { correctedToSec: 0 },
      nuclide: 'F18',
      tracer: 'Florbetaben',
    },
    planes: planes(),
    patient: { name: `Static^${id}`, id: `STATIC-${id}`, birthDate: `${2026 - ageYears}0101`, sex: 'F' },
    edit(image) {
      image.SeriesDescription = `Amyloid ${id}`;
      image.PatientWeight = WEIGHT_KG;
      image.RadiopharmaceuticalInformationSequence[0].RadionuclideTotalDose = 1e6 * DOSE_MBQ;
      return edit?.(image);
    },
  });
}
