import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { BloodRecording } from '#shared/contract/blood';
import type { Phantom } from '#shared/simulation/phantom/phantom';
import { formatTable } from '#shared/text/tables';
import { writeTogether, type WriteOptions } from './files/atomic-file';
import { companionOf } from './bids';
import { sidecarOf } from './nifti/sidecar';
import { writeNifti, writeNiftiPlanes } from './nifti/write';
import type { JobOptions } from '#shared/contract/job';
import { jsonText, readJson } from './files/text-file';

/** The PET, labels and blood each have a companion of the same name: `.json`, `.tsv` and `.json`. */
export type PhantomFiles = Record<'pet' | 'anatomy' | 'labels' | 'blood' | 'trueDvr' | 'trueVt', string>;

function bloodFiles({ plasma, wholeBlood, parentFraction }: BloodRecording) {
  const columns = {
    time: { values: plasma!.timeSec, unit: 's' },
    plasma_radioactivity: plasma!,
    whole_blood_radioactivity: wholeBlood!,
    metabolite_parent_fraction: parentFraction!,
  };
  const rows = plasma!.timeSec.map((_, i) => Object.values(columns).map(({ values }) => values[i]));
  const sidecar = {
    PlasmaAvail: true,
    WholeBloodAvail: true,
    MetaboliteAvail: true,
    MetaboliteMethod: 'simulated',
    MetaboliteRecoveryCorrectionApplied: false,
    DispersionCorrected: false,
    ...Object.fromEntries(
      Object.entries(columns).map(([name, { unit }]) => [name, { Units: unit ?? 'unitless' }]),
    ),
  };
  return { table: formatTable([Object.keys(columns), ...rows]), sidecar: jsonText(sidecar) };
}

function* planesWithProgress(phantom: Phantom, { signal, onProgress }: JobOptions) {
  const planeCount = phantom.grid.size[2] * phantom.frames.midMin.length;
  let done = 0;
  for (const plane of phantom.planes()) {
    signal?.throwIfAborted();
    yield plane;
    done++;
    onProgress?.('Simulating the scan', done / planeCount);
  }
}

/** An earlier phantom's images in the other compression, which would share the new one's sidecars. */
async function earlierImages(files: PhantomFiles): Promise<string[]> {
  const sidecar = await readJson(companionOf(files.pet, '.json')).catch(() => null);
  if (typeof sidecar !== 'object' || !sidecar || !('Simulation' in sidecar)) return [];
  return [files.pet, files.anatomy, files.labels, files.trueDvr, files.trueVt]
    .map((path) => companionOf(path, path.endsWith('.gz') ? '.nii' : '.nii.gz'))
    .filter((path) => existsSync(path));
}

/** Writes a phantom's scan, anatomy, labels, blood and true maps into `folder`, all of it or nothing. */
export async function writePhantom(
  folder: string,
  phantom: Phantom,
  options: WriteOptions & JobOptions & { gzip?: boolean } = {},
): Promise<PhantomFiles> {
  const compression = { gzip: options.gzip ?? true };
  const image = (suffix: string) => join(folder, `sub-demo_${suffix}.nii${compression.gzip ? '.gz' : ''}`);
  const files: PhantomFiles = {
    pet: image('pet'),
    anatomy: image('T1w'),
    labels: image('dseg'),
    blood: join(folder, 'sub-demo_recording-manual_blood.tsv'),
    trueDvr: image('desc-trueDVR_mimap'),
    trueVt: image('desc-trueVT_mimap'),
  };
  const blood = bloodFiles(phantom.blood);
  const regions = phantom.regions.map(({ label, name, dvr, vt }) => [label, name, dvr, vt]);
  const texts = {
    [companionOf(files.pet, '.json')]: jsonText({
      ...sidecarOf(phantom.acquisition),
      Simulation: phantom.isRealistic ? { ...phantom.options, realistic: true } : phantom.options,
    }),
    [companionOf(files.labels, '.tsv')]: formatTable([['index', 'name', 'true_DVR', 'true_VT'], ...regions]),
    [files.blood]: blood.table,
    [companionOf(files.blood, '.json')]: blood.sidecar,
  };
  const layout = (frameCount: number) => ({ grid: phantom.grid, frameCount, type: 'float32' as const });

  await writeTogether({ ...options, superseded: () => earlierImages(files) }, async (stage) => {
    // Every name is claimed first, so that one in the way is refused before the slow part.
    const staged: Record<string, string> = {};
    for (const path of new Set([...Object.values(files), ...Object.keys(texts)]))
      staged[path] = await stage(path);
    for (const [path, text] of Object.entries(texts)) await writeFile(staged[path], text);
    await writeNifti(staged[files.labels], phantom.labels(), compression);
    await writeNifti(staged[files.anatomy], phantom.anatomy(), compression);
    await writeNiftiPlanes(staged[files.trueDvr], layout(1), phantom.truthPlanes('dvr'), compression);
    await writeNiftiPlanes(staged[files.trueVt], layout(1), phantom.truthPlanes('vt'), compression);
    const frameCount = phantom.frames.midMin.length;
    await writeNiftiPlanes(
      staged[files.pet],
      layout(frameCount),
      planesWithProgress(phantom, options),
      compression,
    );
  });
  return files;
}
