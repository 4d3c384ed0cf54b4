// A BIDS dataset of twelve small scans, of which one is cut short.
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect } from 'vitest';
import { voxkin } from './in-process';
import { smallPhantom, tsvText } from './fitting';
import { saveNifti } from './nifti';

export const { phantom, grid, labels, sidecar } = smallPhantom();
export const BROKEN = 'sub-02_ses-b_run-1';

export function place(...parts) {
  mkdirSync(dirname(join(...parts)), { recursive: true });
  return join(...parts);
}
export const tables = (out) =>
  ['cohort_kinpar.tsv', 'cohort_scans.tsv'].map((name) => readFileSync(join(out, name), 'utf8'));
export const filesIn = (root) => readdirSync(root, { recursive: true }).sort();

export const sidecarIn = (out, scan) =>
  JSON.parse(
    readFileSync(join(out, `sub-01/ses-${scan[0]}/pet/sub-01_ses-${scan}_model-MTLS1SC_meas-DVR_mimap.json`)),
  );

function writeDataset(dataset, protocol) {
  const { FrameTimesStart, FrameDuration, ...general } = sidecar;
  writeFileSync(
    protocol,
    JSON.stringify({ reference: ['Left-Cerebellum-Cortex', 'Right-Cerebellum-Cortex'] }),
  );
  writeFileSync(join(dataset, 'dataset_description.json'), '{"Name": "Generated"}');
  // Every level of inheritance is needed, and the root's injection time is wrong unless overridden.
  writeFileSync(join(dataset, 'pet.json'), JSON.stringify({ ...general, InjectionStart: 900 }));
  const segmentation = join(dataset, 'derivatives/segmentation');
  writeFileSync(place(segmentation, 'dataset_description.json'), '{}');
  writeFileSync(
    join(segmentation, 'dseg.tsv'),
    tsvText([['index', 'name'], ...phantom.regions.map(({ label, name }) => [label, name])]),
  );
  let seed = 0;
  for (const subject of ['sub-01', 'sub-02', 'sub-03']) {
    writeFileSync(
      place(dataset, subject, `${subject}_pet.json`),
      JSON.stringify({ FrameTimesStart, FrameDuration }),
    );
    saveNifti(place(segmentation, subject, 'pet', `${subject}_dseg.nii.gz`), grid, labels.values, {
      type: 'Uint8',
    });
    saveNifti(
      place(
        segmentation,
        subject,
        'anat',
        `${subject}_${subject === 'sub-01' ? 'desc-aseg' : 'space-MNI152'}_dseg.nii.gz`,
      ),
      grid,
      // Three rows further back.
      labels.values.map((_, voxel) => labels.values[voxel + 3 * grid.size[0]] ?? 0),
      { type: 'Uint8' },
    );
    for (const session of ['ses-a', 'ses-b']) {
      const stem = place(dataset, subject, session, 'pet', `${subject}_${session}`);
      writeFileSync(`${stem}_pet.json`, '{"InjectionStart": 0}');
      writeFileSync(
        `${stem}_recording-manual_blood.tsv`,
        tsvText([
          ['time', 'input_function [Bq/mL]'],
          ...phantom.plasma.timeMin.map((min, i) => [60 * min, phantom.plasma.values[i]]),
        ]),
      );
      for (const run of [1, 2]) {
        const values = Float32Array.from(Array.from(phantom.planes(++seed), (plane) => [...plane]).flat());
        const broken = `${stem}_run-${run}`.endsWith(BROKEN);
        saveNifti(`${stem}_run-${run}_pet.nii.gz`, grid, broken ? values.subarray(0, 99999) : values, {
          frameCount: 44,
        });
      }
    }
  }
}

/** Call at the top of a test file. `clean` holds the results of one run on the dataset, before any test. */
export function bidsCohort(folder) {
  const dataset = folder();
  const clean = folder();
  const protocol = join(folder(), 'protocol.json');
  const batch = (out, ...more) => voxkin('batch', dataset, out, '--protocol', protocol, ...more);

  function savedJson(value) {
    const path = join(folder(), 'settings.json');
    writeFileSync(path, JSON.stringify(value));
    return path;
  }
  function linkTo(target) {
    const link = join(folder(), 'link');
    symlinkSync(target, link, 'junction');
    return link;
  }
  beforeAll(async () => {
    writeDataset(dataset, protocol);
    expect(await batch(clean)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('1 of 12 scans failed'),
    });
  });
  return { dataset, clean, protocol, batch, savedJson, linkTo };
}
