import { join } from 'node:path';

/** One of the manual's pictures, if VOXKIN_PICTURES names a folder for them. */
export async function takePicture({ page }, name, subject = page) {
  const folder = process.env.VOXKIN_PICTURES;
  if (!folder) return;
  await page.getByLabel('Dismiss').evaluateAll((buttons) => buttons.forEach((button) => button.click()));
  await page.mouse.move(0, 0);
  await subject.screenshot({ animations: 'disabled', path: join(folder, `${name}.png`) });
}
