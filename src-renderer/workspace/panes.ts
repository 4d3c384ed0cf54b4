/** The workspace's panes in the order of their keys, each with the control that takes the focus, by preference. */
export const PANES = [
  { title: 'Regions', within: 'section[aria-label=Regions]', first: 'ul [tabindex="0"]' },
  { title: 'Results', within: 'section[aria-label=Results]', first: 'ul [tabindex="0"]' },
  { title: 'Images', within: '.middle', first: '[aria-label=Planes]' },
  { title: 'Lower panel', within: 'section[aria-label=Review]', first: '[role=tab][tabindex="0"]' },
  { title: 'Method', within: 'aside:last-child', first: 'select[aria-label=Method]' },
];

/** The place in `PANES` that a key goes to: Ctrl with its number, or F6 for the next and Shift+F6 for the one before. */
export function paneOfKey({ key, code, ctrlKey, metaKey, shiftKey, target }: KeyboardEvent): number | null {
  if (key === 'F6') {
    const here = PANES.findLastIndex(({ within }) => (target as Element).closest(within));
    const step = shiftKey ? PANES.length - 1 : 1;
    return here < 0 ? 0 : (here + step) % PANES.length;
  }
  // By its place, since some keyboards need Shift for a digit.
  const at = PANES.findIndex((_, index) => code === `Digit${index + 1}`);
  return (ctrlKey || metaKey) && at >= 0 ? at : null;
}

export function focusPane(at: number): void {
  const pane = document.querySelector<HTMLElement>(PANES[at].within)!;
  const control = pane.querySelector<HTMLElement>(PANES[at].first) ?? pane.querySelector('button:enabled');
  // An empty pane takes the focus itself, so that F6 goes on from it.
  if (!control) pane.tabIndex = -1;
  (control ?? pane).focus();
}
