// What the user can do about a problem. Each front end words it in its own terms, from a `RemedyWords`
// table. Results store their problems, so an id is never renamed or removed.
import { z } from 'zod';

const IDS_WITHOUT_DATA = [
  // Frames
  'give-frames',
  'durations-are-end-times',
  'exclude-overlapping-frame',
  'exclude-blank-frames',
  'fill-or-exclude-frame',
  'exclude-incomplete-frames',
  // Activity and decay
  'settle-counts',
  'settle-calibration',
  'settle-nuclide',
  'settle-reference-decay',
  'give-second-run-start',
  'correct-runs-first',
  'give-dose',
  'give-weight',
  'give-tracer',
  'give-age',
  // The plan
  'give-reference',
  'give-blood',
  'give-reference-or-blood',
  'give-regions',
  'give-psf',
  'give-ceiling',
  'give-tstar',
  'give-k2ref',
  'allow-k2ref',
  'do-not-denoise',
  'state-kinetics',
  // Registration
  'check-anatomy',
  'register-labels',
  'check-sides',
  'correct-motion',
  'fit-with-atlas',
  // Blood
  'give-either-unit',
  'give-blood-unit',
  'give-blood-concentration-unit',
  'give-tissue-unit',
  'correct-tissue-unit',
  'correct-times-or-give-delay',
  'give-known-delay',
  'settle-blood-clock',
  'settle-blood-decay',
  'correct-times-or-give-injection',
  'add-parent-or-ignore-column',
  'parent-is-metabolites',
  'parent-is-not-metabolites',
  'parent-is-percent',
  'give-free-fraction',
  'correct-sample',
  'choose-parent-model',
  // Files
  'choose-series',
  'overwrite',
  'replace-other-scan',
  'give-fitted-scan',
  'give-patient',
  // Archives
  'export-as-pet',
  'name-listed-series',
  // Cohorts
  'replace-other-protocol',
  'name-label-dataset',
  'choose-label-image',
  'repeat-scan-settings',
  // Comparisons
  'fit-with-regions',
  'choose-sessions',
] as const;

/** What compared scans may differ in only if the user means it. */
export const DISSIMILARITIES = ['patient', 'tracer', 'method'] as const;
export type Dissimilarity = (typeof DISSIMILARITIES)[number];

/** A sidecar could give it too. A scanner's files have none. */
const hasSidecar = z.boolean();
/** Whose decay correction is meant. The scan's, where it is absent. */
const of = z.enum(['second-run', 'reference']).optional();

export const remedySchema = z.discriminatedUnion('id', [
  z.object({ id: z.enum(IDS_WITHOUT_DATA) }),
  z.object({ id: z.enum(['give-nuclide', 'give-injection']), hasSidecar }),
  z.object({ id: z.enum(['give-decay-state', 'give-decay-time']), hasSidecar, of }),
  z.object({ id: z.literal('settle-decay'), of }),
  z.object({
    id: z.literal('settle-frame-starts'),
    frameStarts: z.enum(['end-to-end', 'mid-times', 'end-times']),
    /** The listed starts leave gaps, which may be real. */
    hasGaps: z.boolean(),
  }),
  z.object({ id: z.literal('rename-or-ignore-column'), headings: z.string() }),
  z.object({ id: z.literal('allow-different'), kinds: z.array(z.enum(DISSIMILARITIES)) }),
  z.object({ id: z.literal('shorten-fit'), longestMin: z.number() }),
]);

export type Remedy = z.infer<typeof remedySchema>;

/** A front end's sentence for every remedy. */
export type RemedyWords = {
  [Kind in Remedy as Kind['id']]: string | ((remedy: Kind) => string);
};

/** What is wrong, in words that name no option or control, and what can be done about it. */
export interface Fault {
  message: string;
  remedy?: Remedy;
}

/** The cause, and then the remedy in one front end's words. */
export function worded({ message, remedy }: Fault, table: RemedyWords): string {
  if (!remedy) return message;
  const words = table[remedy.id] as string | ((remedy: Remedy) => string);
  // After a list, the remedy has a line of its own.
  const gap = message.includes('\n') ? '\n' : ' ';
  return `${message}${gap}${typeof words === 'string' ? words : words(remedy)}`;
}
