// Remedies as controls of the window.
import { worded, type Fault, type RemedyWords } from '#shared/contract/remedy';

const inTiming = (control: string) => `under “${control}” in the scan’s timing`;

function decayControl(of?: 'second-run' | 'reference'): string {
  if (of === 'second-run') return 'under the second run’s “Decay”';
  return inTiming(of === 'reference' ? 'Reference table' : 'Decay');
}

const CONFIRM_GAPS = 'If the gaps are real, choose “The gaps are real” in the scan’s timing.';

export const CONTROL_WORDS: RemedyWords = {
  'give-frames': 'You can give the frames under “Frames”.',
  'durations-are-end-times': 'If they are, accept the repair in the scan’s timing.',
  'settle-frame-starts': ({ frameStarts, hasGaps }) => {
    const condition = frameStarts === 'end-to-end' ? 'the frames follow one another end to end' : 'they are';
    return `If ${condition}, accept the repair in the scan’s timing.${hasGaps ? ` ${CONFIRM_GAPS}` : ''}`;
  },
  'exclude-overlapping-frame': 'Correct the times or set one’s length to 0.',
  'exclude-blank-frames': 'Reconstruct again, or leave that out by clicking it on the curve.',
  'fill-or-exclude-frame': 'Fill it in, or leave that frame out by clicking it on the curve.',
  'exclude-incomplete-frames': 'Leave those frames out by clicking them on the curve.',

  'settle-counts': `Say whether they are totals over each frame, or rates, ${inTiming('Counts')}.`,
  'settle-calibration': `Say whether to apply or skip the factor ${inTiming('Calibration')}.`,
  'give-nuclide': `Give it ${inTiming('Nuclide')}.`,
  'settle-nuclide': `Say which it is ${inTiming('Nuclide')}.`,
  'give-injection': 'Give it under “Injection”, in seconds on the clock of the frame times.',
  'give-decay-state': ({ of }) => `Say what it is corrected to ${decayControl(of)}.`,
  'give-decay-time': ({ of }) => `Give it ${decayControl(of)}.`,
  'settle-decay': ({ of }) => `Say which holds ${decayControl(of)}.`,
  'settle-reference-decay': `Say whether it is corrected to the injection, or as the scan is, ${inTiming('Reference table')}.`,
  'give-second-run-start':
    'Give the seconds from the injection to its first frame under the second run’s “Starts”.',
  'correct-runs-first': 'Correct the frame times in each run’s files before joining them.',
  'give-dose': `Give it ${inTiming('Dose')}.`,
  'give-weight': `Give it ${inTiming('Weight')}.`,
  'give-tracer': `If the files name it wrongly or not at all, give it ${inTiming('Tracer')}.`,
  'give-age': `Give it ${inTiming('Age')}.`,

  'check-anatomy':
    "Check that it is this patient's whole head. Move it nearer by hand, and register it again.",
  'fit-with-atlas': 'Choose “Regions from the atlas” for that scan, and fit it again.',
  'correct-motion': 'Turn motion correction on in the settings, or fit more of the frames.',
  'check-sides':
    'Correct the table of names, or the orientation of the image that is mirrored. If the labels are right as they lie, import them without checking their fit.',
  'register-labels': 'If they were made on another image, bring them over from that image, or use the atlas.',
  'give-reference': 'Mark a region as the reference, or load a reference table.',
  'give-blood': 'Choose Plasma as the input, and add a blood table.',
  'give-reference-or-blood':
    'Mark a region as the reference, or choose Plasma as the input and add a blood table.',
  'give-regions': 'Draw or import some regions.',
  'give-psf': 'Give it under Resolution.',
  'give-ceiling': 'Give it as a number.',
  'give-tstar': 'Set it under Settings.',
  'give-k2ref': 'Set it under Settings, or mark other regions as high-binding.',
  'do-not-denoise': 'Switch Denoise off.',
  'allow-k2ref': 'So it cannot be left out.',
  'state-kinetics': 'If it binds reversibly, as under an infusion, say so under “Kinetics”.',

  'give-either-unit': `Give the blood's under “Blood unit”, or the tissue's ${inTiming('Unit')}.`,
  'give-blood-unit': "Give the blood's under “Blood unit”.",
  'give-blood-concentration-unit': 'If it is a concentration, such as Bq/mL, say which under “Blood unit”.',
  'give-tissue-unit': `Give the tissue's ${inTiming('Unit')}.`,
  'correct-tissue-unit': `If the tissue's unit is wrong, give it ${inTiming('Unit')}.`,
  'correct-times-or-give-delay': 'Correct the times, or give the shift in seconds under “Delay”.',
  'give-known-delay': 'If you know it, give it under “Delay”.',
  'settle-blood-clock': "Say what the blood's times count from under “Blood clock”.",
  'settle-blood-decay': 'Say which holds for the blood under “Blood decay”.',
  'correct-times-or-give-injection': 'Correct its times, or give the injection under “Injection”.',
  'add-parent-or-ignore-column':
    'Add metabolite_parent_fraction, or leave the column out under “Unused columns”.',
  'rename-or-ignore-column': ({ headings }) =>
    `Head the column ${headings} if it is that, or leave it out under “Unused columns”.`,
  'parent-is-metabolites': 'Switch on “Column holds the metabolites” to take 1 minus the column.',
  'parent-is-not-metabolites': 'Switch off “Column holds the metabolites”.',
  'parent-is-percent':
    'Switch on “Parent fraction is in percent” to convert it, or write fractions from 0 to 1.',
  'give-free-fraction': 'Give the right one under “Free fraction”.',
  'correct-sample': 'If it is mistyped, correct it in the Blood tab.',
  'shorten-fit': ({ longestMin }) =>
    `Add the later samples, or fit the first ${longestMin} min at most under “End time”.`,
  'choose-parent-model': 'Add an earlier sample, or choose a curve under “Parent fraction”.',

  'choose-series': 'Choose a folder that holds only one.',
  overwrite: 'Move it away, or choose another folder.',
  'replace-other-scan': 'Choose another folder.',
  'give-fitted-scan': 'Fit this scan again, and export that result.',
  'give-patient': 'Fill in the patient’s name and ID.',

  'export-as-pet': 'Send the map as PET images, which any archive that holds PET takes.',
  'name-listed-series': 'Choose among the listed ones, or have its limit raised.',

  'replace-other-protocol': 'Choose another output folder.',
  'name-label-dataset': 'Import regions that are registered to the scan.',
  'choose-label-image': 'Import the one that you want as regions.',
  'repeat-scan-settings': 'Choose another output folder.',

  'allow-different': 'If you mean it, choose “Compare anyway”.',
  'fit-with-regions': 'Choose “Regions from the atlas” in each scan, and fit it again.',
  'choose-sessions': 'To leave some out, tick fewer in the library.',
};

/** A fault's cause, and then its remedy as the window offers it. */
export const inWords = (fault: Fault) => worded(fault, CONTROL_WORDS);
