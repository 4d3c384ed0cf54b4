/** Runs in the page. Names each text that is cut off, spills out of its box, or is printed over another. */
export function textFaults() {
  const { document, getComputedStyle, NodeFilter } = globalThis;
  const SLACK_PX = 2;
  const scope = [...document.querySelectorAll('dialog:modal')].at(-1) ?? document.body;
  const faults = [];

  const ancestorsOf = (element) =>
    element === scope ? [scope] : [element, ...ancestorsOf(element.parentElement)];
  const exceeds = (box, room, low, high) =>
    box[low] < room[low] - SLACK_PX || box[high] > room[high] + SLACK_PX;
  const isSolid = (element) => getComputedStyle(element).backgroundColor.startsWith('rgb(');
  const hasTooltip = (element, text) => element.closest('[title]')?.title.includes(text);
  const shared = (a, b) => ({
    left: Math.max(a.left, b.left),
    right: Math.min(a.right, b.right),
    top: Math.max(a.top, b.top),
    bottom: Math.min(a.bottom, b.bottom),
  });

  /** The part of a line that can be seen. Only a list may go on below its box, and only shortened text beside it. */
  function visiblePart(line, element, text) {
    // A line's box is taller than its letters.
    const margin = line.height / 5;
    let box = { left: line.left, right: line.right, top: line.top + margin, bottom: line.bottom - margin };
    for (const ancestor of ancestorsOf(element)) {
      const { overflowX, overflowY, textOverflow, position } = getComputedStyle(ancestor);
      const room = ancestor.getBoundingClientRect();
      if (overflowX !== 'visible' || isSolid(ancestor) || ancestor.matches('svg')) {
        // A table's numbers may run on sideways. Its words may not.
        const runsOn = overflowX === 'auto' && !!element.closest('td.number, th.number');
        const isShortened = runsOn || (textOverflow === 'ellipsis' && hasTooltip(element, text));
        const scrolls = overflowY === 'auto';
        if (
          (exceeds(box, room, 'left', 'right') && !isShortened) ||
          (exceeds(box, room, 'top', 'bottom') && !scrolls)
        )
          faults.push(`“${text}” does not fit its <${ancestor.localName}>`);
        box = shared(box, room);
        if (box.right <= box.left || box.bottom <= box.top) return null;
      }
      if (position === 'fixed') break;
    }
    return box;
  }

  const lines = [];
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode.textContent.trim();
    const element = walker.currentNode.parentElement;
    if (!text || !element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    if (element.closest('select')) continue;
    const range = document.createRange();
    range.selectNode(walker.currentNode);
    for (const line of range.getClientRects()) {
      const box = visiblePart(line, element, text);
      if (box) lines.push({ text, element, box, node: walker.currentNode });
    }
  }

  /** A notice or a table's heading may cover text, since it has a ground of its own. */
  const covers = (upper, lower) =>
    ancestorsOf(upper).some((ancestor) => {
      const floats = ['fixed', 'sticky'].includes(getComputedStyle(ancestor).position);
      return floats && !ancestor.contains(lower);
    });
  lines.forEach((one, at) => {
    for (const other of lines.slice(at + 1)) {
      const { left, right, top, bottom } = shared(one.box, other.box);
      // Shortened text has two boxes: its own, and that of the part that shows.
      if (one.node === other.node || right - left < SLACK_PX || bottom - top < 1) continue;
      if (!covers(one.element, other.element) && !covers(other.element, one.element))
        faults.push(`“${one.text}” and “${other.text}” overprint`);
    }
  });

  const ruler = document.createElement('canvas').getContext('2d');
  for (const select of scope.querySelectorAll('select')) {
    const { font, fontSize, appearance } = getComputedStyle(select);
    const text = select.selectedOptions[0]?.text ?? '';
    ruler.font = font;
    const arrowWidth = 1.8 * parseFloat(fontSize);
    const fits =
      appearance === 'base-select' || ruler.measureText(text).width <= select.clientWidth - arrowWidth;
    if (select.checkVisibility() && !fits && !hasTooltip(select, text))
      faults.push(`“${text}” does not fit its <select>`);
  }
  return [...new Set(faults)];
}
