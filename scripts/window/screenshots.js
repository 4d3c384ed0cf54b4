// Makes the manual's pictures from the demo study: `npm run screenshots [FOLDER]`.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launch } from '../../test/e2e/app.js';
import * as user from '../../test/e2e/steps.js';

const folder = process.argv[2] ?? 'docs/images';
const scratch = mkdtempSync(join(tmpdir(), 'voxkin-screenshots-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

const window = await launch(join(scratch, 'home'), { size: [1500, 900] });
const { page } = window;

async function capture(name, subject = page) {
  await page.mouse.move(0, 0);
  await page.evaluate(() => document.activeElement.blur());
  await subject.screenshot({ animations: 'disabled', path: join(folder, `${name}.png`) });
}

const scanFolder = join(scratch, 'study');
execFileSync(process.execPath, ['out/cli/voxkin.js', 'phantom', '--out', scanFolder, '--no-gzip'], {
  stdio: 'ignore',
});
await window.chooses(join(scanFolder, 'sub-demo_pet.nii'));
await window.button('Import a file').click();
await user.field(window, 'Nuclide').waitFor();
await capture('import', page.getByRole('dialog'));
await window.button('Cancel').click();

await window.button('Open the demo study').click();
await user.settled(window);
await user.fit(window);
await page.mouse.click(...(await user.pointIn(window, 'Axial', 0.405, 0.42)));
const voxel = await user.cursorOf(window);
const estimates = page
  .getByRole('group', { name: 'Estimates' })
  .filter({ hasText: 'Distribution volume ratio' });
await estimates.getByText(`Voxel ${voxel.join(', ')}`).waitFor();
await user.settled(window);
await capture('workstation');

await page.getByRole('group', { name: 'Maps' }).getByRole('button').nth(1).click();
await user.openTab(window, 'Report');
await user
  .field(window, 'Impression')
  .fill('Binding is reduced in the left putamen and the left temporal lobe. The right side is normal.');
await user.addKeyImage(window, '1');
await user.addKeyImage(window, '2');
await page.keyboard.press('1');
await user.settled(window);
await page.getByText('Added a key image').waitFor({ state: 'detached' });
await capture('reading');
await user.signOff(window, { Accession: 'A-20417', 'Your family name': 'Reader', 'Your given name': 'Demo' });
const pdf = join(scratch, 'report.pdf');
await window.savesAs(pdf);
await page.getByRole('dialog').getByRole('button', { name: 'Save PDF…' }).click();
await page.getByText('Saved report.pdf').waitFor({ state: 'attached' });
execFileSync('pdftoppm', ['-png', '-r', '90', '-singlefile', pdf, join(folder, 'report')]);
await window.button('Close').click();
await page.getByText('Saved report.pdf').waitFor({ state: 'detached' });
await page.getByRole('group', { name: 'Maps' }).getByRole('button').first().click();
await user.openTab(window, 'Analysis');

const images = user.field(window, 'Planes');
await window.button('Shrink this panel').click();
await window.button('Cortex').click();
await user.settled(window);
await capture('cortex', images);
await window.button('Mosaic').click();
await window.button('AC-PC').click();
await user.settled(window);
await capture('mosaic', images);
await window.button('AC-PC').click();
await window.button('Three planes').click();

await user.chooseMethod(window, 'logan');
await user.field(window, 'Comparison').selectOption('side');
await user.openTab(window, 'Agreement');
await user.field(window, 'Slope').waitFor();
await user.settled(window);
await capture('comparison');

await window.close();
if (window.faults.length) throw new Error(window.faults.join('\n'));
