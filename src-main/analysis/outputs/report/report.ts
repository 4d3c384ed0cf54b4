import { processingOf } from '#shared/contract/processing';
import { describeCorrection } from '#shared/contract/partial-volume';
import { storedProtocol } from '#shared/contract/stored/protocol';
import type { CurveFit, Measure, MethodMaps, Plan } from '#shared/contract/results';
import type { Region, SeriesHeader } from '#shared/contract/scan';
import { counted, figures, fixed, listed, rounded } from '#shared/text/format';
import { html, type Markup } from '#shared/text/html';
import { REGISTRATION_TITLES } from '#shared/contract/registration';
import { motionChart } from '#shared/display/motion-chart';
import { spacingMm, type Volume } from '#shared/imaging/grid';
import { transaxialGrid } from '#shared/imaging/orientation';
import { setFromMask } from '#shared/imaging/voxel-set';
import { choiceValue } from '#shared/kinetics/planning/choices';
import { fitRegions } from '#shared/kinetics/regional/standard-errors';
import { estimatedMeasures, measuresOf } from '#shared/kinetics/fitting/estimator';
import { CMR_GLUCOSE, standardErrorOf } from '#shared/kinetics/methods/measures';
import { methodById } from '#shared/kinetics/methods/registry';
import { selectRegions } from '#shared/kinetics/regional/region-names';
import type { RegionStatistics } from '#shared/kinetics/regional/map-statistics';
import { Status, STATUS_NAMES } from '#shared/kinetics/fitting/status';
import { applyCorrections } from '#shared/acquisition/timing';
import { agreementOf } from '#shared/trust/agreement';
import { statusFindings } from '#shared/trust/findings';
import type { Checksum } from '#main/formats/files/checksum';
import { calibratedOf, equationOf } from '#shared/kinetics/regional/calibration';
import { zMapAmong } from '#shared/comparison/normals/z-measure';
import { MapDigest } from '../map-digest';
import type { Placed } from '../scan-files';
import { agreementChart, figure, fitChart, inputCharts } from './charts';
import { isStatic, methodsParagraph } from './methods-paragraph';
import {
  checkerboardMontage,
  mapMontage,
  montageSlices,
  regionMontage,
  slicesThrough,
  type Slices,
} from './montage';
import { factList, findings, page, table } from './parts';
import { normalsSection } from './normals';

interface Analysis {
  header: SeriesHeader;
  plan: Plan;
  /** Those that the plan was made with. */
  regions: readonly Region[];
  sources: readonly Checksum[];
  placed?: Placed;
  zMap?: Volume;
}

const dicomDate = (date = '') => date.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');

function facts({ header, plan }: Analysis): Markup {
  const { patient, dicom, grid } = header;
  const { tracer, nuclide, timeZero } = applyCorrections(header.acquisition, plan.protocol.edits.corrections);
  const { startMin, endMin } = plan.setup.frames;
  const span =
    plan.setup.staticScan?.isTimed === false
      ? 'at an unknown time after injection'
      : `${rounded(startMin[0])} to ${rounded(endMin.at(-1)!)} min`;
  const correction = describeCorrection(plan.protocol);
  const entries = {
    Patient: patient?.name.replace('^', ', ').replaceAll('^', ' '),
    Scan: dicom?.seriesDescription || header.name,
    'Patient ID': patient?.id,
    Date: dicomDate(dicom?.studyDate) || timeZero?.date,
    'Born, sex': [dicomDate(patient?.birthDate), patient?.sex].filter(Boolean).join(', '),
    Tracer: [tracer, nuclide].filter(Boolean).join(', '),
    Frames: `${startMin.length} of ${header.frameCount}, ${span}`,
    'Partial volume': correction ? `corrected (${correction})` : 'not corrected',
    Voxels: `${grid.size.join(' × ')} of ${spacingMm(grid)
      .map((mm) => rounded(mm))
      .join(' × ')} mm`,
  };
  return factList(entries);
}

function withError(estimates: CurveFit['estimates'], measure: Measure): string {
  const error = estimates[standardErrorOf(measure).id];
  const estimate = figures(estimates[measure.id]);
  // The spaces do not break.
  return Number.isFinite(error) ? `${estimate}\u00a0±\u00a0${rounded(error, 2)}` : estimate;
}

function regionalTable({ setup }: Plan, fits: readonly CurveFit[], statistics?: RegionStatistics[]): Markup {
  const all = estimatedMeasures(setup, fits[0].methodId);
  const measures = statistics ? all.filter((measure) => measure === all[0] || measure === CMR_GLUCOSE) : all;
  const ofMap = statistics
    ? ['Volume (mL)', 'Map mean', 'SD', 'Median', 'Mean without outliers', 'Left − right (%)']
    : [];
  const rows = fits.map(({ name, estimates, status }, at) => {
    const own = statistics?.[at];
    const inMap = own
      ? [own.volumeMl, own.mean, own.sd, own.median, own.meanWithoutOutliers].map(figures)
      : [];
    const asymmetry = own ? [Number.isNaN(own.asymmetryPercent) ? '–' : fixed(own.asymmetryPercent, 1)] : [];
    const [main, ...others] = measures.map((measure) => withError(estimates, measure));
    return [
      name,
      ...inMap,
      ...asymmetry,
      status === Status.fitted ? main : `${main} (${STATUS_NAMES[status]})`,
      ...others,
    ];
  });
  return table(
    [
      'Region',
      ...ofMap,
      ...measures.map(
        ({ id, unit }) =>
          `${id}${unit && ` (${unit})`}${statistics ? ` of its ${setup.staticScan ? 'mean' : 'curve'}` : ''}`,
      ),
    ],
    rows,
  );
}

function methodSection(
  { header, plan }: Analysis,
  methodId: string,
  fits: readonly CurveFit[],
  digest?: MapDigest,
): Markup {
  const [measure] = measuresOf(plan.setup, methodId);
  const agreement = digest && agreementOf(plan, methodId, digest.statistics());
  const processing = processingOf(plan.protocol).map((step) => `, ${step}`);
  return html`<h2>${measure.id}: ${methodById(methodId).title} (${methodId})${processing}</h2>
    ${digest && mapMontage(digest, transaxialGrid(header.grid), measure)}
    <div class="charts">
      ${!isStatic(plan) && fitChart(plan, fits)}${agreement && agreementChart(agreement)}
    </div>
    ${
      agreement &&
      html`<p>
        Against the ${agreement.standard} fits of ${counted(agreement.points.length, 'region')}: slope
        ${agreement.slope.toFixed(3)}, intercept ${fixed(agreement.intercept, 3)}, r
        ${agreement.r.toFixed(3)}.
        ${agreement.leftOut.length > 0 && `Left out, for want of a sound fit: ${listed(agreement.leftOut)}.`}
      </p>`
    }
    ${fits.length > 0 && regionalTable(plan, fits, digest?.statistics())}`;
}

function calibrationSection(plan: Plan): Markup | null {
  const calibrated = calibratedOf(plan);
  if (!calibrated) return null;
  const { calibration, suvr, value } = calibrated;
  return html`<h2>${calibration.name}: ${figures(value)}</h2>
    <p>
      From an SUVR of ${suvr.toFixed(3)} in ${listed(calibration.regions, Infinity)}, against
      ${listed(calibration.reference, Infinity)}: ${equationOf(calibration)}. The equation is your site's own,
      for ${calibration.tracer}.
    </p>`;
}

function alignmentSection({ plan, placed = {} }: Analysis, slices?: Slices): Markup | null {
  const { motion, registrations = [] } = plan;
  if (!motion && !registrations.length) return null;
  const { scanImage, anatomy } = placed;
  const rows = registrations.map(({ kind, verdict, score, faults }) => [
    REGISTRATION_TITLES[kind],
    `${score.toFixed(2)} (${verdict})`,
    faults.join(' ') || 'None.',
  ]);
  return html`<h2>Motion and registration</h2>
    ${motion && html`<div class="charts">${figure(motionChart(motion))}</div>`}
    ${rows.length > 0 && table(['Registration', 'Score', 'Faults'], rows, 'words')}
    ${slices && scanImage && anatomy && checkerboardMontage(slices, scanImage, anatomy)}`;
}

/** `fits` are by method, in the plan's order. */
export function renderReport(
  analysis: Analysis,
  digests: readonly MapDigest[],
  fits: readonly CurveFit[][],
): string {
  const { header, plan, regions, sources } = analysis;
  const { methods, reference } = plan.protocol;
  const problems = [
    ...plan.problems,
    ...digests.flatMap(({ methodId, statusCounts }) => statusFindings(methodId, statusCounts)),
  ];
  const choices = plan.choices.map((choice) => [choice.title, choiceValue(choice), choice.evidence]);
  // Without a map, the regions can only be shown over the scan.
  const scanImage = analysis.placed?.scanImage ?? (digests.length ? undefined : analysis.placed?.sums?.late);
  const slices = digests.at(0) ?? (scanImage && slicesThrough(regions, scanImage));
  const outlines =
    slices &&
    regions.length > 0 &&
    regionMontage(slices, transaxialGrid(header.grid), regions, selectRegions(regions, reference), scanImage);
  return page(
    isStatic(plan) ? 'Analysis of a static PET scan' : 'Kinetic analysis of a dynamic PET scan',
    html`${facts(analysis)}
      <h2>Findings</h2>
      ${findings(problems)} ${calibrationSection(plan)}
      ${analysis.zMap && normalsSection(plan, analysis.zMap, digests[0].shownSlices)}
      ${methods.map((id, at) =>
        methodSection(
          analysis,
          id,
          fits[at],
          digests.find(({ methodId }) => methodId === id),
        ),
      )}
      ${alignmentSection(analysis, slices)}
      <h2>Regions and input</h2>
      ${outlines}
      ${(!isStatic(plan) || plan.setup.plasma) && html`<div class="charts">${inputCharts(plan)}</div>`}
      ${table(['Choice', 'Value', 'Evidence'], choices, 'words')}
      <h2>Methods</h2>
      <p>${methodsParagraph(plan)}</p>
      <h2>References</h2>
      <ul>
        ${[...new Set(methods.map((id) => methodById(id).citation))].map((citation) => html`<li>${citation}</li>`)}
      </ul>
      <h2>Protocol</h2>
      <pre>${JSON.stringify(storedProtocol(plan.protocol), null, 1)}</pre>
      ${
        sources.length > 0 &&
        table(
          ['Input', 'SHA-256'],
          sources.map(({ Name, SHA256 }) => [Name, SHA256]),
          'words',
        )
      }`,
  );
}

/** The report of maps that are held whole, as the window's are. */
export function reportOf(analysis: Analysis, results: readonly MethodMaps[]): string {
  const { plan, regions } = analysis;
  const digests = results.map((result) => {
    const { grid, values } = result.status;
    return MapDigest.of(result, regions, montageSlices(setFromMask(values, grid.size[0]), grid));
  });
  return renderReport(
    { ...analysis, zMap: zMapAmong(results) },
    digests,
    plan.protocol.methods.map((id) => fitRegions(plan, id)),
  );
}
