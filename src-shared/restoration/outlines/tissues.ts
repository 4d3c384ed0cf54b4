// The atlas's structures, joined into the tissues whose borders a scan can show.
import { isCortex, labelsOf, STRUCTURES } from '../../atlas/structures';

/** Their borders with white matter are the template's, and not quite the patient's, even with a T1 image. */
const DEEP_LABELS = labelsOf(
  'Putamen',
  'Caudate',
  'Accumbens-area',
  'Pallidum',
  'Thalamus',
  'Hippocampus',
  'Amygdala',
  'VentralDC',
  'Brain-Stem',
);

export const UNLABELLED = 0;
export const WHITE_MATTER = 1;
export const CORTEX = 2;
const FIRST_DEEP = 5;

/** By tissue. */
const LABELS = [
  [],
  labelsOf('Cerebral-White-Matter', 'Cerebellum-White-Matter'),
  STRUCTURES.map(({ label }) => label).filter(isCortex),
  labelsOf('Cerebellum-Cortex'),
  labelsOf('Lateral-Ventricle', 'Inf-Lat-Vent', '3rd-Ventricle', '4th-Ventricle'),
  ...DEEP_LABELS.map((label) => [label]),
];

export const tissueOf = (label: number) =>
  Math.max(
    UNLABELLED,
    LABELS.findIndex((own) => own.includes(label)),
  );

export const isDeep = (tissue: number) => tissue >= FIRST_DEEP;

/**
 * The atlas draws these smaller than FreeSurfer does, the pallidum by a fifth to a third, and few tracers show their
 * edges well enough to mend that.
 */
const HEAD_STARTS = [
  { labels: labelsOf('Pallidum'), mm: 1.2, withAnatomyMm: 1.2 },
  { labels: labelsOf('Putamen'), mm: 0.4, withAnatomyMm: 0.4 },
  // A T1 image has already given these their own outlines.
  { labels: labelsOf('Hippocampus', 'Amygdala'), mm: 0.6, withAnatomyMm: 0 },
];

/** What is added to a tissue's depths before the fit, which moves its borders outwards by half as much. */
export function headStartMm(tissue: number, hasAnatomy: boolean): number {
  const start = HEAD_STARTS.find(({ labels }) => labels.map(tissueOf).includes(tissue));
  return (hasAnatomy ? start?.withAnatomyMm : start?.mm) ?? 0;
}
