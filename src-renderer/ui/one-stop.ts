const CONTROLS = ':is(button, input, select):enabled, [role=button]';
const ROWS = 'li, tr';
const ROWS_IN_A_PAGE = 10;

/** A menu that opens from a list has keys of its own. */
const controlsIn = (parent: Element) =>
  [...parent.querySelectorAll<HTMLElement>(CONTROLS)].filter((control) => !control.closest('[role=menu]'));

/** A field keeps the keys that move its caret, and a choice those that change it. */
function isOwnKey(control: Element, key: string): boolean {
  if (control instanceof HTMLSelectElement) return key !== 'ArrowLeft' && key !== 'ArrowRight';
  if (!(control instanceof HTMLInputElement) || control.selectionStart === null) return false;
  if (key === 'ArrowLeft') return control.selectionEnd !== 0;
  if (key === 'ArrowRight') return control.selectionStart < control.value.length;
  return key === 'Home' || key === 'End';
}

const nearest = <Item>(items: Item[], at: number) => items[Math.max(0, Math.min(items.length - 1, at))];

function controlAfter(key: string, from: HTMLElement, list: Element): HTMLElement | undefined {
  const filled = [...list.querySelectorAll(ROWS)].map(controlsIn).filter((row) => row.length);
  const rows = filled.length ? filled : [controlsIn(list)];
  const row = rows.findLastIndex((controls) => controls.includes(from));
  if (row < 0) return undefined;
  const column = rows[row].indexOf(from);
  const places: Record<string, [row: number, column: number]> = {
    ArrowLeft: [row, column - 1],
    ArrowRight: [row, column + 1],
    ArrowUp: [row - 1, column],
    ArrowDown: [row + 1, column],
    PageUp: [row - ROWS_IN_A_PAGE, column],
    PageDown: [row + ROWS_IN_A_PAGE, column],
    Home: [0, 0],
    End: [Infinity, filled.length ? column : Infinity],
  };
  return places[key] && nearest(nearest(rows, places[key][0]), places[key][1]);
}

/**
 * Makes a list, a table or a toolbar one stop for Tab: `<ul {@attach oneStop}>`. Up and Down then go from row to row,
 * and Left and Right along one. Tab comes back to the control that was left, or else to the current one.
 */
export function oneStop(list: HTMLElement | SVGElement): () => void {
  let visited: EventTarget | null = null;

  function markStop() {
    const controls = controlsIn(list);
    const stop =
      controls.find((control) => control === visited) ??
      controls.find((control) => control.ariaCurrent === 'true') ??
      controls[0];
    for (const control of controls) control.tabIndex = control === stop ? 0 : -1;
  }

  function remember({ target }: Event) {
    visited = target;
    markStop();
  }

  function move(event: KeyboardEvent) {
    const from = event.target as HTMLElement;
    if (event.ctrlKey || event.metaKey || event.shiftKey || isOwnKey(from, event.key)) return;
    const next = controlAfter(event.key, from, list);
    if (!next) return;
    event.preventDefault();
    next.focus();
  }

  const listening = new AbortController();
  list.addEventListener('focusin', remember, listening);
  (list as HTMLElement).addEventListener('keydown', move, listening);
  const observer = new MutationObserver(markStop);
  observer.observe(list, { childList: true, subtree: true, attributeFilter: ['disabled', 'aria-current'] });
  markStop();
  return () => {
    listening.abort();
    observer.disconnect();
  };
}
