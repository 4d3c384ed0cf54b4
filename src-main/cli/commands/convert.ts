import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { InputError, refuseErrors } from '#shared/contract/problem';
import { checkAcquisition } from '#shared/kinetics/timing';
import { writeTogether } from '#main/formats/atomic-file';
import { companionOf } from '#main/formats/bids';
import { correctedToInjection } from '#main/formats/derived-series';
import { isGzipped, isNifti } from '#main/formats/nifti/read';
import { sidecarOf } from '#main/formats/nifti/sidecar';
import { writeNiftiPlanes } from '#main/formats/nifti/write';
import { jsonText } from '#main/formats/text-file';
import { addStudyOptions, correctionsOf, openStudy, type StudyFlags } from '../study-options';
import { printable, progressReporter, tellOutcome } from '../terminal';

interface Flags extends StudyFlags {
  out: string;
  overwrite?: boolean;
}

async function convert(path: string, flags: Flags): Promise<void> {
  if (!isNifti(flags.out)) throw new InputError('--out must name a .nii or .nii.gz file.');
  const corrections = correctionsOf(flags);
  const opened = await openStudy(path, flags, corrections, { onProgress: progressReporter() });
  const anatomical = opened.header.modality !== null && opened.header.modality !== 'PT';
  const source = anatomical ? opened : correctedToInjection(opened, corrections);
  const { grid, frameCount, acquisition, modality, problems } = source.header;
  refuseErrors(problems);

  const sidecarPath = companionOf(flags.out, '.json');
  const sidecar = anatomical
    ? { Modality: modality }
    : { ...sidecarOf(acquisition), ...(Object.keys(corrections).length && { Corrections: corrections }) };
  await writeTogether(flags, async (stage) => {
    await writeFile(await stage(sidecarPath), jsonText(sidecar));
    await writeNiftiPlanes(await stage(flags.out), { grid, frameCount, type: 'float32' }, source.planes(), {
      gzip: isGzipped(flags.out),
    });
  });
  // What would stop a fit does not stop a conversion, but is worth knowing now.
  const forFitting = anatomical ? [] : checkAcquisition(acquisition, frameCount);
  tellOutcome(
    [],
    [
      ...problems,
      ...forFitting.map((problem) =>
        problem.severity === 'error' ? { ...problem, severity: 'warning' as const } : problem,
      ),
    ],
  );
  console.log(printable(`${flags.out}\n${sidecarPath}`));
}

export function define(command: Command): void {
  command
    .description('write a study as NIfTI with its BIDS sidecar, decay-corrected to injection')
    .requiredOption('--out <file>', 'as X_pet.nii.gz or X_pet.nii')
    .option('--overwrite', 'replace existing files');
  addStudyOptions(command).action(convert);
}
