/** Brightness in the T1-like image, and delivery (R1) relative to the cerebellar cortex. */
const KINDS = {
  air: { t1: 0, delivery: 0 },
  scalp: { t1: 215, delivery: 0.07 },
  muscle: { t1: 85, delivery: 0.07 },
  bone: { t1: 22, delivery: 0.03 },
  fluid: { t1: 32, delivery: 0.03 },
  ventricle: { t1: 32, delivery: 0.05 },
  white: { t1: 190, delivery: 0.42 },
  frontal: { t1: 118, delivery: 1 },
  parietal: { t1: 118, delivery: 0.98 },
  temporal: { t1: 116, delivery: 0.92 },
  occipital: { t1: 122, delivery: 1.05 },
  cingulate: { t1: 115, delivery: 1.02 },
  insula: { t1: 113, delivery: 1 },
  caudate: { t1: 132, delivery: 0.95 },
  putamen: { t1: 142, delivery: 1.12 },
  pallidum: { t1: 170, delivery: 0.75 },
  thalamus: { t1: 152, delivery: 1.08 },
  hippocampus: { t1: 120, delivery: 0.915 },
  amygdala: { t1: 118, delivery: 0.8 },
  brainstem: { t1: 175, delivery: 0.78 },
  cerebellum: { t1: 122, delivery: 1 },
  cerebellarWhite: { t1: 185, delivery: 0.5 },
};
export type TissueKind = keyof typeof KINDS;

/** The labelled kinds, with the left and right label numbers. Below 100, they are FreeSurfer's. */
const LABELS: Partial<Record<TissueKind, [name: string, left: number, right: number]>> = {
  white: ['Cerebral-White-Matter', 2, 41],
  ventricle: ['Lateral-Ventricle', 4, 43],
  cerebellarWhite: ['Cerebellum-White-Matter', 7, 46],
  cerebellum: ['Cerebellum-Cortex', 8, 47],
  thalamus: ['Thalamus', 10, 49],
  caudate: ['Caudate', 11, 50],
  putamen: ['Putamen', 12, 51],
  pallidum: ['Pallidum', 13, 52],
  brainstem: ['Brain-Stem', 16, 16],
  hippocampus: ['Hippocampus', 17, 53],
  amygdala: ['Amygdala', 18, 54],
  frontal: ['Frontal-Cortex', 101, 201],
  parietal: ['Parietal-Cortex', 102, 202],
  temporal: ['Temporal-Cortex', 103, 203],
  occipital: ['Occipital-Cortex', 104, 204],
  cingulate: ['Cingulate-Cortex', 105, 205],
  insula: ['Insula', 106, 206],
};

const KIND_NAMES = Object.keys(KINDS) as TissueKind[];

/** Each kind on the left, then on the right. A label of 0 is outside the brain. */
export const TISSUES = KIND_NAMES.flatMap((kind) =>
  (['Left', 'Right'] as const).map((side) => {
    const [name, left, right] = LABELS[kind] ?? [kind, 0, 0];
    const label = side === 'Left' ? left : right;
    return { kind, side, label, name: left === right ? name : `${side}-${name}`, ...KINDS[kind] };
  }),
);
export type Tissue = (typeof TISSUES)[number];

const LEFT_INDEX = new Map(KIND_NAMES.map((kind, i) => [kind, 2 * i]));
export const tissueIndex = (kind: TissueKind, xMm: number) => LEFT_INDEX.get(kind)! + Number(xMm > 0);

export const REFERENCE_REGIONS = ['Left-Cerebellum-Cortex', 'Right-Cerebellum-Cortex'];
