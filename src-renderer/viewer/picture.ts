import { remPx } from '../ui/rem';

const FOOTER_REM = 2.2;

/**
 * The planes as a PNG, with any caption beneath. It copies the canvases and the labels that are on
 * screen, so the side markers and the colour bar are always those of the pixels.
 */
export async function pictureOf(area: HTMLElement, caption: string): Promise<Uint8Array<ArrayBuffer>> {
  const box = area.getBoundingClientRect();
  const rem = remPx();
  const height = box.height + (caption ? FOOTER_REM * rem : 0);
  const picture = new OffscreenCanvas(box.width * devicePixelRatio, height * devicePixelRatio);
  const context = picture.getContext('2d')!;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillRect(0, 0, box.width, height);
  context.imageSmoothingEnabled = false;
  context.textBaseline = 'middle';

  const write = (text: string, like: Element, x: number, y: number, width: number) => {
    const { color, fontWeight, fontSize, fontFamily } = getComputedStyle(like);
    Object.assign(context, { fillStyle: color, font: `${fontWeight} ${fontSize} ${fontFamily}` });
    context.fillText(text, x, y, width);
  };
  for (const part of area.querySelectorAll('canvas, [data-label]')) {
    const { left, top, width, height } = part.getBoundingClientRect();
    const x = left - box.left;
    const y = top - box.top;
    if (!width) continue;
    const { backgroundColor, paddingLeft } = getComputedStyle(part);
    context.fillStyle = backgroundColor;
    context.fillRect(x, y, width, height);
    if (part instanceof HTMLCanvasElement) context.drawImage(part, x, y, width, height);
    else write(part.textContent, part, x + parseFloat(paddingLeft), y + height / 2, width + 1);
  }
  write(caption, area, 0.6 * rem, box.height + (FOOTER_REM * rem) / 2, box.width - 1.2 * rem);
  return new Uint8Array(await (await picture.convertToBlob()).arrayBuffer());
}
