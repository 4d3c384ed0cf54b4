// A patient's z-scores in their report, and the report of a normal database itself.
import { TEMPLATE_GRID } from '#shared/atlas/atlas';
import { controlsInWords, type NormalDatabase } from '#shared/comparison/normals/database';
import { Z_DISPLAY, zScoreOf } from '#shared/comparison/normals/z-measure';
import type { Problem } from '#shared/contract/problem';
import type { Measure, Plan } from '#shared/contract/results';
import { automaticRange } from '#shared/display/automatic-range';
import { COLOUR_MAPS } from '#shared/display/colour-maps';
import { voxelCount, type Volume } from '#shared/imaging/grid';
import { scatter } from '#shared/imaging/voxel-set';
import { measuresOf } from '#shared/kinetics/fitting/estimator';
import { counted, rounded } from '#shared/text/format';
import { html, type Markup } from '#shared/text/html';
import { montageSlices, volumeMontage } from './montage';
import { factList, page, checkList, table } from './parts';

/** Healthy people lie beyond it one time in twenty. */
const UNUSUAL_Z = 1.96;

/** `zMap` is left out where the report has shown it already. */
export function normalsSection(plan: Plan, zMap: Volume | undefined, shownSlices: readonly number[]): Markup {
  const normals = plan.normals!;
  const [measure] = measuresOf(plan.setup, normals.methodId);
  const scored = normals.regions.filter(({ z }) => Number.isFinite(z));
  const unusual = scored
    .filter(({ z }) => Math.abs(z) > UNUSUAL_Z)
    .sort((a, b) => Math.abs(b.z) - Math.abs(a.z));
  const rows = unusual.map(({ name, value, expected, sd, z }) => [
    name,
    ...[value, expected, sd].map((number) => number.toPrecision(3)),
    z.toFixed(1),
  ]);
  const colouring = { range: Z_DISPLAY.range, colours: COLOUR_MAPS[Z_DISPLAY.colourMap].colours };
  return html`<h2>Against the normal database “${normals.name}”</h2>
    <p>
      It holds ${controlsInWords(normals)}.
      ${normals.patientAgeYears !== null && `The patient is ${rounded(normals.patientAgeYears)}.`} Of
      ${counted(scored.length, 'region')}, ${unusual.length} ${unusual.length === 1 ? 'lies' : 'lie'} beyond a
      z of ±${UNUSUAL_Z}. In a healthy person, one region or voxel in twenty does so by chance.
    </p>
    ${zMap && volumeMontage(zMap, [...shownSlices], zScoreOf(measure), colouring)}
    ${rows.length > 0 && table(['Region', measure.id, 'Expected', 'SD', 'z'], rows)}`;
}

function modelMontage({ brain, voxels }: NormalDatabase, field: 'mean' | 'sd', measure: Measure): Markup {
  const values = new Float32Array(voxelCount(TEMPLATE_GRID)).fill(NaN);
  const covered = voxels[field].map((value, at) => (voxels.count[at] ? value : NaN));
  scatter(brain, covered, values);
  const colouring = { range: automaticRange(covered), colours: COLOUR_MAPS.turbo.colours };
  return volumeMontage(
    { grid: TEMPLATE_GRID, values },
    montageSlices(brain, TEMPLATE_GRID),
    measure,
    colouring,
  );
}

/** By title, for the report and the terminal. */
export function databaseFacts({ description }: NormalDatabase): Record<string, string | null> {
  const { name, measure, endMin, procedure, smoothingMm } = description;
  const capitalised = Object.entries(procedure).map(([title, value]) => [
    title.replace(/^[a-z](?=[a-z])/, (first) => first.toUpperCase()),
    value,
  ]);
  return {
    Name: name,
    Controls: controlsInWords(description),
    Measure: measure.id,
    ...Object.fromEntries(capitalised),
    'Scans end': endMin && `${[...new Set(endMin)].join(' to ')} min after injection`,
    Smoothing: `${smoothingMm} mm`,
  };
}

export function normalDatabaseReport(database: NormalDatabase, problems: readonly Problem[] = []): string {
  const { description, regionNames, regions } = database;
  const { measure, ageYears } = description;
  const rows = regionNames.flatMap((name, at) => {
    const numbers = [regions.mean[at], regions.sd[at], ...(ageYears ? [10 * regions.slope[at]] : [])];
    return regions.count[at]
      ? [[name, String(regions.count[at]), ...numbers.map((number) => number.toPrecision(3))]]
      : [];
  });
  return page(
    'A normal database',
    html`${factList(databaseFacts(database))}
      ${
        problems.length > 0 &&
        html`<h2>Quality checks</h2>
          ${checkList(problems)}`
      }
      <h2>Mean</h2>
      ${modelMontage(database, 'mean', measure)}
      <h2>SD${ageYears && ' about the line in age'}</h2>
      ${modelMontage(database, 'sd', measure)}
      <h2>Regions</h2>
      ${table(['Region', 'Controls', `Mean ${measure.id}`, 'SD', ...(ageYears ? ['Change in 10 years'] : [])], rows)}`,
  );
}
