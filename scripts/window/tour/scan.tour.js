import { test } from 'vitest';
import { scratchFolders } from '#test/support/files';
import { writeAutosampler } from '../../../test/e2e/autosampler';
import * as user from '../../../test/e2e/steps.js';
import { writeSmallPhantom } from '../../../test/e2e/studies';
import { touredWindows } from './camera.js';

const scratch = scratchFolders();
const launch = touredWindows('scan');

const REVIEW_TABS = ['Curve', 'Table', 'Blood', 'Motion', 'Agreement', 'Quality checks', 'Advisor'];

async function opening(window, pet) {
  const { look, lookBusyAndFailed, press } = window;
  await user.importScan(window, pet);
  for (const [name, call] of [
    ['planes', 'series.readFrames'],
    ['curve', 'analysis.curve'],
    ['motion', 'series.motion'],
  ]) {
    await press('Library');
    await lookBusyAndFailed(name, call, async () => {
      await press(/^Open /);
      if (name === 'motion') await user.openTab(window, 'Motion');
    });
  }
  await press('Library');
  await press(/^Open /);
  await user.settled(window);
  const sideTabs = { Curve: 'Analysis', Table: 'Display', Blood: 'Report', Motion: 'Analysis' };
  for (const tab of REVIEW_TABS) {
    if (sideTabs[tab]) await user.openTab(window, sideTabs[tab]);
    await user.openTab(window, tab);
    await look(`${tab}, empty`);
  }
  await lookBusyAndFailed('atlas', 'regions.fromAtlas', () => press('Regions from the atlas'));
}

async function fitting(window, labels) {
  const { page, look, lookBusyAndFailed, press, shows } = window;
  await user.importLabels(window, labels);
  await press('Use the cerebellar cortex');
  await user.openTab(window, 'Curve');
  await lookBusyAndFailed('fit', 'analysis.fit', () => press('Fit'));
  await user.fit(window);
  await press('Left-Putamen');
  await page.getByRole('figure', { name: 'Residuals' }).waitFor();
  await look('Curve');
  await lookBusyAndFailed('table', 'results.table', () => user.openTab(window, 'Table'));
  await lookBusyAndFailed('agreement', 'results.agreement', () => user.openTab(window, 'Agreement'));
  await user.openTab(window, 'Advisor');
  await lookBusyAndFailed('advisor', 'analysis.advise', () => press('Rank the methods'));
  await press('Rank the methods');
  await shows('Lowest error');
  await look('Advisor');
  const filledWhen = { Table: 'Median', Motion: 'The head lay', Agreement: 'Intercept' };
  for (const tab of ['Table', 'Motion', 'Agreement', 'Quality checks']) {
    await user.openTab(window, tab);
    if (filledWhen[tab]) await page.getByRole('tabpanel', { name: tab }).getByText(filledWhen[tab]).waitFor();
    await look(tab);
  }
  await lookBusyAndFailed('map', 'results.readMap', () => press('Voxel status'));
  await press('Distribution volume ratio');
  await user.settled(window);
  await press('Voxel status');
  await user.settled(window);
  await look('voxel status');
  await press('Distribution volume ratio');
}

async function menusAndDialogs(window) {
  const { page, look, lookAtMenu, lookBusyAndFailed, press } = window;
  for (const label of [
    'Export',
    'More for regions',
    'Merge another region into this one',
    /^More for .* #/,
    'Add to the reference',
    'Fit another method in the same run',
    'Protocol',
  ])
    await lookAtMenu(label);
  await user.pick(window, 'Protocol', 'Save in the library…');
  await look('protocol');
  await user.field(window, 'Name').fill('Site standard');
  await lookBusyAndFailed('protocol', 'protocols.save', () => press('Save'));
  await press('Close');
  await page.getByText('Frames, weights and mask').click();
  await press('Frames, injection and decay…');
  await look('timing');
  await user.type(user.field(window, 'Length of frame 2'), 900);
  await look('timing, failed');
  await press('Close');
  await look('further settings');
  await page.getByText('Frames, weights and mask').click();
  await press(/^Imported/);
  await look('what was imported');
  await press('Close');
  await user.saveMaps(window, scratch());
  await press(/^Exported: where/);
  await look('departures');
  await press('Close');

  await lookBusyAndFailed('saving', 'regions.save', () =>
    user.type(user.field(window, 'Region name'), 'Putamen'),
  );
  await page.getByText('Not saved').waitFor({ state: 'detached' });
  for (const tool of ['Brush', 'Sphere', 'Freehand outline', 'Threshold', 'Grow']) {
    await page.getByRole('toolbar').getByRole('button', { name: tool }).click();
    await look(`tool ${tool}`);
  }
  await page.keyboard.press('c');
}

async function comparing(window) {
  const { page, look, press } = window;
  await user.chooseMethod(window, 'logan');
  await user.openTab(window, 'Curve');
  await user.field(window, 'Comparison').selectOption('side');
  await user.settled(window);
  await look('side by side');
  await user.field(window, 'Comparison').selectOption('difference');
  await user.openTab(window, 'Table');
  await page.getByRole('columnheader', { name: 'Difference' }).waitFor();
  await user.settled(window);
  await look('difference');
  await user.field(window, 'Comparison').selectOption('single');
  await user.openTab(window, 'Curve');
  await press('Enlarge this panel');
  await user.settled(window);
  await look('large lower panel');
  await press('Shrink this panel');
}

async function withBlood(window, blood) {
  const { page, look, lookBusyAndFailed, press, shows } = window;
  await user.field(window, 'Refit when something changes').uncheck();
  await press('Plasma');
  await user.openTab(window, 'Blood');
  await window.chooses(...blood);
  await lookBusyAndFailed('blood', 'analysis.plasma', () => press('Add a blood table…'));
  await user.field(window, 'Parent fraction').selectOption('hill');
  await page.getByRole('figure', { name: /Input function/ }).waitFor();
  await look('Blood, with an autosampler');
  await press('Enlarge this panel');
  await page.getByText('Blood corrections').click();
  await look('Blood, enlarged');
  await page.getByText('Blood corrections').click();
  await press('Shrink this panel');
  await user.chooseMethod(window, '2tcm');
  await user.field(window, 'Partial-volume correction').selectOption('gtm');
  await look('correction, without a width');
  await user.type(user.field(window, 'Width'), 6);
  await user.fit(window);
  await user.openTab(window, 'Table');
  await shows('k3 (1/min)');
  await look('Table of 2tcm');
  await user.openTab(window, 'Curve');
  await page.getByRole('group', { name: 'Estimates' }).getByText('k3').waitFor();
  await look('Curve of 2tcm');
}

test('an open dynamic scan', async () => {
  const folder = scratch();
  const { pet, labels, blood } = await writeSmallPhantom(folder, {
    motion: { fromFrame: 43, shiftMm: [7, 0, 0] },
  });
  const window = await launch(scratch());
  await opening(window, pet);
  await fitting(window, labels);
  await menusAndDialogs(window);
  await comparing(window);
  await withBlood(window, [blood, writeAutosampler(blood)]);
});
