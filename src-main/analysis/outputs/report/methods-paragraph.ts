import { describePsf } from '#shared/contract/partial-volume';
import type { RegistrationRecord } from '#shared/contract/registration';
import type { FitSetup, Plan } from '#shared/contract/results';
import { counted, listed, percent, rounded } from '#shared/text/format';
import { measuresOf } from '#shared/kinetics/fitting/estimator';
import { BLOOD_VOLUME } from '#shared/kinetics/methods/compartment';
import type { Parameter } from '#shared/kinetics/methods/method';
import { givesMaps, METHOD_FOR, methodById, needsNoInput } from '#shared/kinetics/methods/registry';
import { SLOWEST_RATE } from '#shared/kinetics/methods/srtm';
import { valuesUsed } from '#shared/kinetics/regional/result-tables';
import { equationOf } from '#shared/kinetics/regional/calibration';
import { measuresWithErrors } from '#shared/kinetics/regional/standard-errors';
import { controlsInWords } from '#shared/comparison/normals/database';
import { version } from '../../../../package.json';

function bloodSentence({ protocol, setup, choices, problems }: Plan): string {
  const count = (...codes: string[]) => problems.filter(({ code }) => codes.includes(code)).length;
  const parent = choices.find(({ key }) => key === 'parentModel');
  const changed = count('blood-outlier', 'blood-sample-edited');
  const steps = [
    changed > 0 && `${counted(changed, 'sample')} left out or corrected`,
    count('dispersion-corrected') > 0 && 'corrected for dispersion',
    parent && `parent fraction by ${String(parent.value).toLowerCase().replace('hill', 'a Hill')}`,
    protocol.plasma.inputModel === 'exponentials' && 'fitted with a sum of exponentials after its peak',
    setup.delaySec !== undefined && `delay ${setup.delaySec} s`,
    setup.bloodVolume && `a blood volume of ${percent(setup.bloodVolume)} subtracted for graphical methods`,
    setup.freeFraction && `free fraction ${rounded(setup.freeFraction)}`,
  ].filter(Boolean);
  const what = count('no-parent-fraction') ? 'all activity' : 'the parent tracer';
  return `The input was ${what} in arterial plasma${steps.length ? ` (${steps.join('; ')})` : ''}.`;
}

function inputSentence(plan: Plan): string {
  const { reference } = plan.protocol;
  if (plan.setup.input === 'plasma') return bloodSentence(plan);
  return `The reference input was ${reference.length ? `the mean${isStatic(plan) ? '' : ' curve'} of ${listed(reference)}` : 'a curve given as a table'}.`;
}

function settingInWords(
  { settings, slowestRatePerMin, fixedBloodVolume }: FitSetup,
  { key, title, unit }: Parameter,
): string {
  if (key === BLOOD_VOLUME.key)
    return fixedBloodVolume === undefined ? 'vB fitted' : `vB fixed at ${rounded(fixedBloodVolume)}`;
  const value = key === SLOWEST_RATE.key && slowestRatePerMin ? rounded(slowestRatePerMin) : settings[key];
  return `${title.toLowerCase()} ${value} ${unit}`.trim();
}

function methodSentence(plan: Plan, methodId: string): string {
  const { title, citation, parameters, defaultWeights, hasFixedWeights, weighsVoxelsByNoise } =
    methodById(methodId);
  const { setup } = plan;
  const { k2ref, tstarMin } = valuesUsed(plan, methodId);
  const hasWeights = setup.frames.midMin.length > 1;
  const details = [
    ...(hasWeights
      ? [`${setup.weights === 'default' || hasFixedWeights ? defaultWeights : setup.weights} weights`]
      : []),
    ...(weighsVoxelsByNoise && setup.weighsVoxelsByNoise ? ['inverse-variance weights for voxels'] : []),
    ...(k2ref === null ? [] : [`k2′ = ${rounded(k2ref)}/min`]),
    ...(tstarMin === null || !hasWeights ? [] : [`frames from ${rounded(tstarMin)} min`]),
    ...parameters.map((parameter) => settingInWords(setup, parameter)),
  ];
  const source = `${citation.split(' ')[0]} ${citation.slice(-5, -1)}`;
  return `${measuresOf(setup, methodId)[0].id} was estimated ${givesMaps(setup, methodId) ? 'in each voxel' : 'in each region'} with the method “${title}” (${[source, details.join(', ')].filter(Boolean).join('; ')}).`;
}

const DENOISED =
  'For the maps, the scan was denoised in space and time, by a wavelet Wiener filter on its temporal components. The input curve, the automatic choices and the regional fits came from the scan before that.';

const ATLAS = 'Regions came from the CerebrA atlas (Manera 2020), fitted non-linearly to';

const REGISTRATION_SENTENCES: Record<RegistrationRecord['kind'], string[]> = {
  anatomy: ['The anatomical image was registered rigidly to the scan by mutual information.'],
  'atlas-on-anatomy': [`${ATLAS} the anatomical image.`],
  'atlas-on-scan': [`${ATLAS} the scan.`],
  'other-scan': ['Regions were carried over from another scan by rigid registration.'],
  labels: [],
};

function alignmentSentences({ motion, registrations = [] }: Plan): string[] {
  const count = motion?.realigned.length;
  const realigned = count
    ? [`Head motion was corrected by realigning ${counted(count, 'frame')} rigidly.`]
    : [];
  return [...realigned, ...registrations.flatMap(({ kind }) => REGISTRATION_SENTENCES[kind])];
}

function partialVolumeSentences({ protocol: { pvc, psfMm }, hasFittedOutlines }: Plan): string[] {
  if (pvc === 'none') return [];
  const ofVoxels =
    pvc === 'rbv' ? ', and their voxels by the region-based voxelwise method (Thomas 2011)' : '';
  return [
    `The regions' curves were corrected for partial volume by the geometric transfer matrix (Rousset 1998)${ofVoxels}, with a Gaussian point-spread function of ${describePsf(psfMm!)} full width at half maximum.`,
    ...(hasFittedOutlines
      ? [
          "Beforehand, the atlas's outlines were fitted by least squares to means of the frames, under the same blur.",
        ]
      : []),
  ];
}

function metabolismSentences({ metabolism }: FitSetup): string[] {
  if (!metabolism) return [];
  return [
    `The metabolic rate of glucose was Ki times a plasma glucose of ${rounded(metabolism.glucoseMmolPerL)} mmol/L, over a lumped constant of ${metabolism.lumpedConstant}.`,
  ];
}

function regionalErrorSentences({ setup, protocol, regionCurves }: Plan): string[] {
  if (!regionCurves.length || !measuresWithErrors(setup, protocol.methods[0]).length) return [];
  const input = setup.input === 'plasma' ? 'and of the blood samples' : 'and of the reference curve';
  return [`Regional estimates are given ± their standard error, from the noise of each curve, ${input}.`];
}

export const isStatic = ({ setup, problems }: Plan) =>
  !!setup.staticScan ||
  (setup.frames.midMin.length === 1 && !problems.some(({ code }) => code === 'frames-left-out'));

function staticSentence({ setup }: Plan, span: string): string {
  const count = setup.frames.midMin.length;
  const frames = count > 1 ? ` of ${counted(count, 'frame')}` : '';
  const taken = setup.staticScan?.isTimed === false ? '' : `, taken ${span},`;
  return `The static PET scan${frames}${taken} was analysed with Voxkin ${version}.`;
}

function normalsSentences({ normals }: Plan): string[] {
  if (!normals) return [];
  return [
    `Z-scores against ${controlsInWords(normals)} came from the t of a prediction interval${normals.ageYears ? ' about a straight line in age' : ''}, by region, and by voxel in template space after smoothing by ${normals.smoothingMm} mm.`,
  ];
}

function calibrationSentences({ protocol: { suvrCalibration: calibration } }: Plan): string[] {
  if (!calibration) return [];
  return [
    `The SUVR of ${listed(calibration.regions, Infinity)} together was converted by the site's equation ${equationOf(calibration)}.`,
  ];
}

/** What was done, as a paper's methods section would say it. */
export function methodsParagraph(plan: Plan): string {
  const { protocol, setup } = plan;
  const { startMin, endMin } = setup.frames;
  const excluded = protocol.edits.excludeFrames.length
    ? `, leaving out frames ${listed(protocol.edits.excludeFrames, Infinity)}`
    : '';
  const span = `from ${rounded(startMin[0])} to ${rounded(endMin.at(-1)!)} min after injection`;
  const scan = isStatic(plan)
    ? staticSentence(plan, span)
    : `The dynamic PET scan was analysed with Voxkin ${version}, using ${counted(startMin.length, 'frame')} ${span}${excluded}, corrected for decay.`;
  return [
    scan,
    ...alignmentSentences(plan),
    ...partialVolumeSentences(plan),
    ...(needsNoInput(protocol) ? [] : [inputSentence(plan)]),
    ...(protocol.denoise === 'on' ? [DENOISED] : []),
    ...protocol.methods.map((id) => methodSentence(plan, id)),
    ...calibrationSentences(plan),
    ...normalsSentences(plan),
    ...(setup.sharedK2refPerMin
      ? [
          `Where the scan could not determine three parameters, ${METHOD_FOR.sharedK2ref.id.toUpperCase()} was used with k2′ = ${rounded(setup.sharedK2refPerMin)}/min.`,
        ]
      : []),
    ...metabolismSentences(setup),
    ...regionalErrorSentences(plan),
    ...(setup.uncertainty
      ? [
          `The maps' standard errors came from repeating the ${protocol.denoise === 'on' ? 'denoising and the ' : ''}fit on copies of the scan with its own noise redrawn, and include the noise of the input curve.`,
        ]
      : []),
  ].join(' ');
}
