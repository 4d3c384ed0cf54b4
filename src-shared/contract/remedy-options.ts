// Remedies as options of the command line. Sidecars and reports, which outlive a window, use these words too.
import { worded, type Fault, type RemedyWords } from './remedy';

const orInSidecar = (hasSidecar: boolean, field: string) =>
  hasSidecar ? `, or as ${field} in the .json` : '';

const decayOption = (of?: string) => (of ? `--${of}-decay` : '--decay');

export const OPTION_WORDS: RemedyWords = {
  'give-frames': 'You can give the frames with --frames.',
  'durations-are-end-times': 'If they are, use --durations-are-end-times.',
  'settle-frame-starts': ({ frameStarts, hasGaps }) => {
    const condition = frameStarts === 'end-to-end' ? 'the frames follow one another end to end' : 'they are';
    const otherwise = hasGaps ? ' If the gaps are real, use --frame-starts as-listed.' : '';
    return `If ${condition}, use --frame-starts ${frameStarts}.${otherwise}`;
  },
  'exclude-overlapping-frame': 'Correct the times, or leave one out with --exclude-frames.',
  'exclude-blank-frames': 'Reconstruct again, or leave that out with --exclude-frames.',
  'fill-or-exclude-frame': 'Fill it in, or leave that frame out with --exclude-frames.',
  'exclude-incomplete-frames': 'Leave those frames out with --exclude-frames.',

  'settle-counts': 'Say whether they are totals over each frame, or rates, with --counts.',
  'settle-calibration': 'Say whether to apply or skip the factor with --calibration.',
  'give-nuclide': ({ hasSidecar }) =>
    `Give it with --nuclide${orInSidecar(hasSidecar, 'TracerRadionuclide')}.`,
  'settle-nuclide': 'Say which it is with --nuclide.',
  'give-injection': ({ hasSidecar }) =>
    `Give it with --injection-start${orInSidecar(hasSidecar, 'InjectionStart')}, in seconds on the clock of the frame times.`,
  'give-decay-state': ({ hasSidecar, of }) =>
    `Say what it is corrected to with ${decayOption(of)}${orInSidecar(hasSidecar, 'ImageDecayCorrected')}.`,
  'give-decay-time': ({ hasSidecar, of }) =>
    `Give it with ${decayOption(of)}${orInSidecar(hasSidecar, 'ImageDecayCorrectionTime')}.`,
  'settle-decay': ({ of }) => `Say which holds with ${decayOption(of)}.`,
  'settle-reference-decay':
    'Say whether it is corrected to the injection, or as the scan is, with --reference-decay.',
  'give-second-run-start': 'Give the seconds from the injection to its first frame with --second-run-start.',
  'correct-runs-first': 'Correct the frame times of each run, with voxkin convert, before joining them.',
  'give-dose': 'Give it in MBq with --dose.',
  'give-weight': 'Give it in kg with --weight.',
  'give-tracer': 'If the files name it wrongly or not at all, give it with --tracer.',
  'give-age': 'Give it in years with --age.',

  'give-reference': 'Give it with --reference or --reference-tac.',
  'give-blood': 'Give it with --blood.',
  'give-reference-or-blood': 'Give one with --reference, --reference-tac or --blood.',
  'give-regions': 'Give the regions with --labels.',
  'give-psf': 'Give it with --psf, as the full width at half maximum in mm.',
  'give-ceiling': 'Use --set max=VALUE.',
  'give-tstar': 'Set it with --tstar.',
  'give-k2ref': 'Set it with --k2ref, or name other regions with --high-binding.',
  'do-not-denoise': 'Use --no-denoise.',
  'allow-k2ref': 'So --k2ref cannot be none.',
  'state-kinetics': 'If it binds reversibly, as under an infusion, say so with --kinetics.',

  'check-anatomy': "Check that it is this patient's whole head, or leave out --anatomy.",
  'fit-with-atlas': 'Fit again with --atlas.',
  'correct-motion': 'Use --motion auto.',
  'check-sides':
    'Correct the table of names, or the orientation of the image that is mirrored. If the labels are right as they lie, use --labels-on scan.',
  'register-labels':
    'If they were made on another image, name it with --labels-from, or with --anatomy and --labels-on anatomy. If they are right as they lie, use --labels-on scan.',

  'give-either-unit': "Give the blood's with --blood-unit, or the tissue's with --unit.",
  'give-blood-unit': "Give the blood's with --blood-unit.",
  'give-blood-concentration-unit': 'If it is a concentration, such as Bq/mL, say which with --blood-unit.',
  'give-tissue-unit': "Give the tissue's with --unit.",
  'correct-tissue-unit': "If the tissue's unit is wrong, give it with --unit.",
  'correct-times-or-give-delay': 'Correct the times, or give the shift in seconds with --delay.',
  'give-known-delay': 'If you know it, give it with --delay.',
  'settle-blood-clock': "Say what the blood's times count from with --blood-clock.",
  'settle-blood-decay': 'Say which holds for the blood with --blood-decay.',
  'correct-times-or-give-injection': 'Correct its times, or give the injection with --injection-start.',
  'add-parent-or-ignore-column':
    'Add metabolite_parent_fraction, or leave the column out with --ignore-blood-column.',
  'rename-or-ignore-column': ({ headings }) =>
    `Head the column ${headings} if it is that, or leave it out with --ignore-blood-column.`,
  'parent-is-metabolites': 'Use --parent-is-metabolites to take 1 minus the column.',
  'parent-is-not-metabolites': 'Leave out --parent-is-metabolites.',
  'parent-is-percent': 'Use --parent-percent to convert it, or write fractions from 0 to 1.',
  'give-free-fraction': 'Give the right one with --free-fraction.',
  'correct-sample': 'If it is mistyped, correct it with --set-sample.',
  'shorten-fit': ({ longestMin }) =>
    `Add the later samples, or fit the first ${longestMin} min at most with --end.`,
  'choose-parent-model': 'Add an earlier sample, or choose a curve with --parent-model.',

  'choose-series': 'Choose one with --series, by its number or UID.',
  overwrite: 'Use --overwrite to replace it.',
  'replace-other-scan': 'Choose another folder or --name, or remove them with --overwrite.',
  'give-fitted-scan':
    'Give the scan that was fitted as --source. If that was a processed copy of this one, add --same-scan.',
  'give-patient': 'Give --patient-name and --patient-id.',

  'export-as-pet': 'Export the map with --as pet, which any archive that holds PET takes.',
  'name-listed-series': 'Name listed ones with --series, or have its limit raised.',

  'replace-other-protocol': 'Choose another output folder, or replace them with --overwrite.',
  'name-label-dataset':
    'Those under anat are in the space of the MR; they follow a T1 image of the subject, and without one, name their dataset with --labels if they are registered to the scan. Or use --atlas for every scan.',
  'choose-label-image': 'Choose with --labels or --labels-match.',
  'repeat-scan-settings': 'Give it again with --scan-settings, or refit without it with --overwrite.',

  'allow-different': ({ kinds }) => `If you mean it, add --allow-different ${kinds.join(',')}.`,
  'fit-with-regions': 'Fit them with --atlas, or with the same --labels.',
  'choose-sessions': 'To take only some, or in another order, use --sessions or --match.',
};

export const inCommandLineWords = (fault: Fault) => worded(fault, OPTION_WORDS);

/** For JSON that leaves Voxkin: the message is whole for a reader, and the remedy stays for a program. */
export const withWordedRemedy = <Kind extends Fault>(fault: Kind): Kind => ({
  ...fault,
  message: inCommandLineWords(fault),
});
