import axe from 'axe-core';
import { textFaults } from './text-faults.js';

/** What axe-core finds against WCAG 2.2 AA, and the text that is cut off or overprinted. With a dialog open, of that alone. */
export async function screenFaults({ page }) {
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(axe.source);
  const violations = await page.evaluate(async () => {
    const { axe, document } = globalThis;
    const scope = [...document.querySelectorAll('dialog:modal')].at(-1) ?? document;
    const runOnly = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'];
    const { violations } = await axe.run(scope, { runOnly, resultTypes: ['violations'], preload: false });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)}: ${failureSummary}`),
    );
  });
  return [...violations, ...(await page.evaluate(textFaults))];
}

/** Fails unless the screen or dialog that is showing is accessible, and all its text can be read. */
export async function checkScreen(window) {
  const faults = await screenFaults(window);
  if (faults.length) throw new Error(`This screen has faults:\n${faults.join('\n')}`);
}
