import type { ColouredMap } from '#shared/comparison/change-maps';
import type { Procedure } from '#shared/comparison/procedure';
import type { ShownTable } from '#shared/comparison/shown-table';
import type { Volume } from '#shared/imaging/grid';
import { sampleSlices } from '#shared/imaging/sample-slices';
import { setFromMask } from '#shared/imaging/voxel-set';
import { html } from '#shared/text/html';
import { volumeMontage } from '../outputs/report/montage';

const SHOWN_SLICES = 5;

export const shownTable = ({ headings, rows, legend }: ShownTable) =>
  html`<p class="quiet">${legend}</p>
    <table>
      <thead>
        <tr>
          ${headings.map((heading) => html`<th>${heading}</th>`)}
        </tr>
      </thead>
      ${rows.map(
        ({ cells, standsOut }) =>
          html`<tr>
            ${cells.map((cell) => html`<td>${standsOut ? html`<b>${cell}</b>` : cell}</td>`)}
          </tr>`,
      )}
    </table>`;

/** For a list of facts. */
export const procedureFacts = (procedure: Procedure) =>
  Object.fromEntries(
    Object.entries(procedure).map(([title, value]) => [title[0].toUpperCase() + title.slice(1), value]),
  );

/** Slices that divide evenly the voxels above `level`, so that a small structure with high binding is among them. */
export function slicesAbove({ grid, values }: Volume, level: number): number[] {
  const above = setFromMask(
    values.map((value) => Number(value > level)),
    grid.size[0],
  );
  return above.length ? sampleSlices(above, grid, SHOWN_SLICES) : [Math.floor(grid.size[2] / 2)];
}

/** One row of slices under a caption. */
export const mapRow = (
  caption: string,
  { volume, measure, scale }: ColouredMap,
  slices: number[],
  croppedLike?: Volume,
) =>
  html`<p><b>${caption}</b></p>
    ${volumeMontage(volume, slices, measure, scale, croppedLike)}`;
