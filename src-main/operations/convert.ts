import { existsSync } from 'node:fs';
import { readdir, writeFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import type { Corrections } from '#shared/contract/acquisition';
import { InputError, refuseErrors, type Problem } from '#shared/contract/problem';
import { checkAcquisition } from '#shared/acquisition/timing';
import { refuseInputs, writeTogether } from '#main/formats/files/atomic-file';
import { companionOf, stemOf, wouldDescribe } from '#main/formats/bids';
import { correctedToInjection } from '#main/formats/derived-series';
import { isGzipped } from '#main/formats/nifti/read';
import { sidecarOf } from '#main/formats/nifti/sidecar';
import { writeNiftiPlanes } from '#main/formats/nifti/write';
import { jsonText } from '#main/formats/files/text-file';
import type { JobOptions } from '#shared/contract/job';
import { openLocation, type Location } from './open-scan';

/** The files that take their times and units from a .json. */
const hasSidecar = (path: string) => /\.(nii|nii\.gz|hdr|img|mgz|mgh)$/i.test(path);

/** The new sidecar says that the values are decay-corrected, which would be wrong of any other image. */
async function refuseSharedSidecar(out: string, sidecar: string, inputs: readonly string[]): Promise<void> {
  const folder = dirname(resolve(out));
  const beside = existsSync(folder) ? await readdir(folder) : [];
  const other =
    inputs.find((file) => hasSidecar(file) && wouldDescribe(sidecar, file)) ??
    beside.find((name) => hasSidecar(name) && stemOf(name) === stemOf(out) && name !== basename(out));
  if (!other) return;
  throw new InputError(
    `The new ${basename(sidecar)} would also be read as the sidecar of ${basename(other)}, and change its results. Write to another name or folder.`,
  );
}

/** Writes a scan as the NIfTI file `out` with its BIDS sidecar. PET is decay-corrected to injection. */
export async function convertScan(
  location: Location,
  corrections: Corrections,
  { out, overwrite, ...job }: JobOptions & { out: string; overwrite?: boolean },
): Promise<{ files: string[]; problems: Problem[] }> {
  const opened = await openLocation(location, job);
  const anatomical = opened.header.modality !== null && opened.header.modality !== 'PT';
  const source = anatomical ? opened : correctedToInjection(opened, corrections);
  const { grid, frameCount, acquisition, modality, problems, sformCode } = source.header;
  refuseErrors(problems);

  const sidecarPath = companionOf(out, '.json');
  const sidecar = anatomical
    ? { Modality: modality }
    : { ...sidecarOf(acquisition), ...(Object.keys(corrections).length && { Corrections: corrections }) };
  await refuseInputs([out, sidecarPath], source.files);
  await refuseSharedSidecar(out, sidecarPath, source.files);
  await writeTogether({ overwrite, inputs: source.files }, async (stage) => {
    await writeFile(await stage(sidecarPath), jsonText(sidecar));
    const layout = { grid, frameCount, type: 'float32' as const, sformCode };
    await writeNiftiPlanes(await stage(out), layout, source.planes(), { gzip: isGzipped(out) });
  });
  // What would stop a fit does not stop a conversion, but is worth knowing now.
  const forFitting = anatomical ? [] : checkAcquisition(acquisition, frameCount);
  const warnings = forFitting.map((problem): Problem =>
    problem.severity === 'error' ? { ...problem, severity: 'warning' } : problem,
  );
  return { files: [out, sidecarPath], problems: [...problems, ...warnings] };
}
