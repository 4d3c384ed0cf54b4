import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadAtlas } from '#main/formats/atlas-files';
import { readRegions } from '#main/formats/labels/labels';
import { writeNifti } from '#main/formats/nifti/write';
import { blur } from '#shared/imaging/gaussian';
import { planeLength, voxelVolumeMl } from '#shared/imaging/grid';
import { rigidAffine } from '#shared/imaging/pose';
import { countVoxels } from '#shared/imaging/voxel-set';
import { Random } from '#shared/numerics/random';
import { writeDicomSeries } from '#test/support/dicom-series';
import { scratchFolders } from '#test/support/files';
import {
  centredGrid,
  NOT_HEADS,
  reshaped,
  simulatedScan,
  templateHead,
  UPTAKE,
  waves,
} from '#test/support/heads';
import { loadNifti } from '#test/support/nifti';
import { checkPanel, checkScreen } from './screen.js';
import * as user from './steps.js';
import { eventually, fileEndingWith, smallPhantom, windows } from './studies';

const scratch = scratchFolders();
const launch = windows();

const PATIENT = { name: 'Phantom^Head', id: 'HEAD-1', birthDate: '19700101', sex: 'O' };
const CENTRE = [0, -18, 8];
const GRID = centredGrid([60, 68, 54], 3.2, CENTRE);
const DURATIONS_SEC = [60, 60, 60, 120, 180, 240, 240, 360, 360, 480, 480, 480, 480];
const STARTS_SEC = DURATIONS_SEC.map((_, frame) => DURATIONS_SEC.slice(0, frame).reduce((a, b) => a + b, 0));
const FIRST_MOVED = 11;
const PUTAMEN_DVR = UPTAKE.raclopride[3];

const template = templateHead(await loadAtlas());
const headAt = (grid, shiftMm, turnDeg) =>
  reshaped(template, grid, rigidAffine({ shiftMm, turnDeg }, CENTRE), [waves(3, 2)]);

/** A free curve, and a bound one of the same area. So a tissue's DVR is its uptake of raclopride. */
const free = (min) => Math.exp(-0.06 * min) - Math.exp(-min);
const bound = (min) =>
  0.08 *
  ((Math.exp(-0.06 * min) - Math.exp(-0.08 * min)) / 0.02 - (Math.exp(-0.08 * min) - Math.exp(-min)) / 0.92);

/** A raclopride scan of a head that lies `rightMm` off centre, and moves for the last frames. */
function writeScan(folder, rightMm, description) {
  const [resting, moved] = [0, 6].map((upMm) => {
    const head = headAt(GRID, [rightMm, 0, upMm], [upMm / 2, 0, 0]);
    return [UPTAKE.flow, UPTAKE.raclopride].map((uptake) => simulatedScan(head, uptake).values);
  });
  const random = new Random(1);
  function* planes() {
    for (const [frame, startSec] of STARTS_SEC.entries()) {
      const min = (startSec + DURATIONS_SEC[frame] / 2) / 60;
      const [flow, binding] = frame < FIRST_MOVED ? resting : moved;
      const values = flow.map((own, at) => {
        const activity = own * free(min) + (binding[at] - own) * bound(min);
        return 1e4 * activity * (0.95 + 0.1 * random.uniform());
      });
      for (let at = 0; at < values.length; at += planeLength(GRID))
        yield values.subarray(at, at + planeLength(GRID));
    }
  }
  const timing = { startSec: STARTS_SEC, durationSec: DURATIONS_SEC };
  return writeDicomSeries(folder, {
    grid: GRID,
    acquisition: { ...smallPhantom().acquisition, ...timing, tracer: 'raclopride' },
    planes: planes(),
    patient: PATIENT,
    edit: (image) => void (image.SeriesDescription = description),
  });
}

/** In Hounsfield units: a brain without contrast, in a shell of bone, in air. */
function ctOf({ grid, values }) {
  const nearBrain = Float32Array.from(values, Math.sign);
  blur({ grid, values: nearBrain }, 15);
  const outside = (at) => (nearBrain[at] > 0.15 ? 700 : -1000);
  return { grid, values: Float32Array.from(values, (label, at) => (label ? 40 : outside(at))) };
}

/** The left putamen's DVR in the table of the selected result. */
async function putamenDvr(window) {
  await user.openTab(window, 'Table');
  const row = window.page.getByRole('row', { name: /^Left-Putamen/ }).first();
  await row.waitFor();
  return Number(await row.getByRole('cell').nth(2).textContent());
}

test('one press leads from a DICOM folder to named regions, which then follow an MR image and another scan', async () => {
  const first = scratch();
  const second = scratch();
  const saved = scratch();
  const t1 = join(scratch(), 'head_T1w.nii');
  const ct = join(scratch(), 'head_ct.nii');
  const labels = join(scratch(), 'head_dseg.nii');
  const anatomy = headAt(centredGrid([96, 112, 96], 2, CENTRE), [9, -7, 5], [0, 0, 8]);
  await writeScan(first, 0, 'Baseline');
  await writeScan(second, 12, 'Follow-up');
  await writeNifti(t1, anatomy.t1, { gzip: false });
  await writeNifti(ct, ctOf(anatomy.labels), { gzip: false });
  const putamen = anatomy.labels.values.map((label) => (label === 12 ? 999 : 0));
  await writeNifti(
    labels,
    { grid: anatomy.labels.grid, values: Float32Array.from(putamen) },
    { gzip: false },
  );
  const window = await launch(scratch());
  const { page } = window;
  const note = (name) => page.getByRole('note', { name }).first().textContent();

  await user.importScan(window, first, { folder: true });
  expect(await note('Reference, as chosen')).toContain('Automatic: cerebellum');
  await user.step(window, 'Aligned 2 frames realigned').click();
  await page.getByRole('tabpanel', { name: 'Motion' }).getByText('2 frames realigned').waitFor();
  await user.fit(window);
  await user.step(window, /^Regions \d+ regions/).click();
  await page.getByRole('table', { name: 'Regional values' }).waitFor();
  expect(await note('Atlas to scan')).toContain('good');
  const byScan = await putamenDvr(window);
  // The scanner's blur takes about a fifth.
  expect(byScan / PUTAMEN_DVR).toBeGreaterThan(0.7);
  expect(byScan / PUTAMEN_DVR).toBeLessThan(1);

  await user.openTab(window, 'Motion');
  await page.getByText('2 frames realigned').first().waitFor();
  await checkPanel(window, 'Motion');
  const seen = [];
  for (const name of ['Before', 'After']) {
    await window.button(name).click();
    await window.button('Pause').click();
    await user.field(window, 'Frame').fill(String(FIRST_MOVED));
    await window.button('Left-Putamen').click();
    await user.settled(window);
    await user.cursorOf(window);
    seen.push(await user.field(window, 'Image value').textContent());
  }
  expect(seen[0]).not.toBe(seen[1]);

  await user.addAnatomy(window, t1);
  expect(await note('Anatomy to scan')).toContain('good');
  const yaw = async () => Number(await user.field(window, 'Yaw').inputValue());
  expect(Math.abs((await yaw()) + 8)).toBeLessThan(1);
  await user.field(window, 'With the PET').selectOption('checkerboard');
  await checkPanel(window, 'Display');
  await user.type(user.field(window, 'Yaw'), 0);
  await page.getByText('Moved by hand').first().waitFor();
  await window.button('Register again from here').click();
  await user.settled(window);
  expect(Math.abs((await yaw()) + 8)).toBeLessThan(1);

  await user.pick(window, 'More for regions', 'Regions from the atlas');
  await window.button('Replace').click();
  expect(await note('Atlas to anatomy')).toContain('good');
  await user.settled(window);
  const byAnatomy = await putamenDvr(window);
  expect(Math.abs(byAnatomy / byScan - 1)).toBeLessThan(0.08);

  await window.chooses(labels);
  await user.pick(window, 'More for regions', 'Import labels that lie over head_T1w…');
  await page.getByText('Added 1 region').waitFor();
  await user.settled(window);
  const ofLabel = page
    .getByRole('row')
    .filter({ has: page.getByRole('button', { name: /999/ }) })
    .getByRole('cell')
    .nth(2);
  expect(Math.abs(Number(await ofLabel.textContent()) / byAnatomy - 1)).toBeLessThan(0.05);

  // The registration ends a little elsewhere from another start, and the regions go with it.
  await user.type(user.field(window, 'Yaw'), -3);
  await window.button('Register again from here').click();
  await page.getByText(/regions followed the new registration/).waitFor();
  await user.settled(window);
  expect(Math.abs((await putamenDvr(window)) / byAnatomy - 1)).toBeLessThan(0.02);

  await window.button('Undo').click();
  await page
    .getByText(/has not followed/)
    .first()
    .waitFor();
  await window.button('Follow the new registration').click();
  await window.button('Follow the new registration').waitFor({ state: 'detached' });
  await user.settled(window);

  // A label image cannot hold this one, which overlaps the putamen.
  await user
    .pane(window, 'Regions')
    .getByRole('button', { name: /^(?!Hide|Show).*999/ })
    .click();
  await window.button('Delete the region').click();

  // They still count as the atlas's own, so a correction fits their outlines.
  await user.openTab(window, 'Analysis');
  await user.field(window, 'Partial-volume correction').selectOption('rbv');
  await page.getByText('Give the images’ resolution first.').waitFor();
  await user.type(user.field(window, 'Width'), 5);
  await page.getByRole('button', { name: /^Distribution volume ratio.*\+ RBV/ }).waitFor();
  await user.settled(window);
  expect(Math.abs((await putamenDvr(window)) / PUTAMEN_DVR - 1)).toBeLessThan(0.06);
  const marked = page.getByRole('row').filter({ hasText: 'unreliable' });
  expect((await marked.allTextContents()).join()).toMatch(/^(?!.*Putamen).*Left-Pallidum/s);
  await marked.getByRole('button', { name: 'Left-Pallidum' }).click();
  await user.openTab(window, 'Curve');
  await page.getByRole('group', { name: 'Estimates' }).getByText('unreliable').waitFor();

  await window.chooses(saved);
  await user.pick(window, 'Export', 'Maps as NIfTI, also in template space…');
  await page.getByText(`files in ${saved}`).waitFor();
  expect(readdirSync(saved).join()).toMatch(/space-MNI[^,]*DVR/);
  expect(readdirSync(saved).join()).toContain('space-pet_T1w');
  expect(readdirSync(saved).join()).toContain('desc-fitted_dseg');
  expect(readFileSync(fileEndingWith(saved, '.html'), 'utf8')).toMatch(/Anatomy to scan[^]*Atlas to anatomy/);

  // The list, the label image and the segmentation have the outlines that the numbers come from.
  const fitted = loadNifti(fileEndingWith(saved, 'desc-fitted_dseg.nii.gz')).values;
  const putamenIn = (values) => values.filter((label) => label === 12).length;
  const expectListed = async (values) =>
    expect(await user.regionVolumeMl(window, 'Left-Putamen')).toBeCloseTo(
      putamenIn(values) * voxelVolumeMl(GRID),
      1,
    );
  async function savedLabels(command, name) {
    const path = join(scratch(), name);
    await window.savesAs(path);
    await user.pick(window, 'More for regions', command);
    await page.getByText(`Saved ${name}`).waitFor();
    return loadNifti(path).values;
  }
  expect(putamenIn(await savedLabels(/^Save the outlines of result/, 'fitted.nii'))).toBe(putamenIn(fitted));
  const laid = await savedLabels(/^Save the regions as laid/, 'laid.nii');
  expect(putamenIn(laid)).not.toBe(putamenIn(fitted));
  await expectListed(fitted);
  await page.keyboard.press('b');
  await page.getByText('As laid', { exact: true }).waitFor();
  await expectListed(laid);
  await page.keyboard.press('c');
  const segmentations = scratch();
  await window.chooses(segmentations);
  await user.pick(window, 'More for regions', /^Export the outlines of result/);
  await window.button('Save to a folder…').click();
  await page.getByText(`Saved in ${segmentations}`).waitFor();
  const [folder] = readdirSync(segmentations);
  const segments = await readRegions(join(segmentations, folder, 'regions_seg.dcm'), GRID);
  expect(countVoxels(segments.find(({ name }) => name === 'Left-Putamen').voxels)).toBe(putamenIn(fitted));

  await user.importScan(window, second, { folder: true });
  await window.button('More for regions').click();
  await page.getByRole('menuitem', { name: /^Carry over from Baseline/ }).click();
  expect(await note('Other scan to this one')).toContain('good');
  await user.pick(window, 'More for regions', 'Nudge the carried regions…');
  await user.type(page.getByRole('region', { name: 'Regions' }).getByLabel('Right', { exact: true }), 10);
  await checkScreen(window, '[aria-label=Regions]');
  await window.button('Register from here').click();
  await window.button('Register from here').waitFor({ state: 'detached' });
  await user.fit(window);
  expect(Math.abs((await putamenDvr(window)) / byAnatomy - 1)).toBeLessThan(0.05);

  // The carried regions are still the atlas's, so laying it here takes their place.
  await user.pick(window, 'More for regions', 'Regions from the atlas');
  await window.button('Replace').click();
  await page.getByRole('note', { name: 'Other scan to this one' }).waitFor({ state: 'detached' });
  await user.settled(window);
  expect(await note('Atlas to anatomy')).toContain('good');
  const listed = user.pane(window, 'Regions').getByRole('button', { name: /^Left-Putamen/ });
  expect(await listed.count()).toBe(1);

  // An image that is no head fails, also at a second try, and the next image is registered all the same.
  const verdicts = () => page.getByRole('note', { name: 'Anatomy to scan' }).last().textContent();
  const ball = join(scratch(), 'ball.nii');
  await writeNifti(ball, NOT_HEADS['a ball of the size of a brain'](GRID), { gzip: false });
  await user.addAnatomy(window, ball);
  await user.step(window, /^Aligned .*MR failed/).click();
  await user.type(user.field(window, 'Up'), 5);
  await user.step(window, /^Aligned .*MR moved by hand/).waitFor();
  await window.button('Register again from here').click();
  await user.step(window, /^Aligned .*MR failed/).waitFor();
  await user.addAnatomy(window, ct);
  await eventually(async () => Math.abs((await yaw()) + 8)).toBeLessThan(2);
  expect(await verdicts()).not.toContain('failed');
  await user.step(window, /^Aligned .*MR registered/).waitFor();
});
