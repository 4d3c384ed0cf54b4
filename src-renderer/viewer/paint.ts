import { fuse, type Layers } from '#shared/display/fusion';
import { CASING, lineColour } from '#shared/display/outline-colours';
import { PLANES, type Framing, type Plane } from '#shared/display/planes';

/** A larger pane is fused at a coarser step and enlarged. That is still many pixels to a voxel. */
const MAX_FUSED_PIXELS = 900_000;

/** A region in one plane, in voxel units from the slice's corner. */
export interface Outline {
  colour: string;
  edge: Path2D;
  /** Set for the region that is being drawn. */
  area: Path2D | null;
}

/** `voxels` are indices into a slice that is `width` voxels across. */
export function outlineOf(voxels: number[], width: number, filled: boolean) {
  const inside = new Set(voxels);
  const edge = new Path2D();
  const area = filled ? new Path2D() : null;
  const side = (u: number, v: number, du: number, dv: number) => {
    edge.moveTo(u, v);
    edge.lineTo(u + du, v + dv);
  };
  for (const at of inside) {
    const u = at % width;
    const v = Math.floor(at / width);
    area?.rect(u, v, 1, 1);
    if (!inside.has(at - width)) side(u, v, 1, 0);
    if (!inside.has(at + width)) side(u, v + 1, 1, 0);
    if (u === 0 || !inside.has(at - 1)) side(u, v, 0, 1);
    if (u === width - 1 || !inside.has(at + 1)) side(u + 1, v, 0, 1);
  }
  return { edge, area };
}

const scratch = new OffscreenCanvas(1, 1);

function paintLayers(
  context: CanvasRenderingContext2D,
  plane: Plane,
  framing: Framing,
  layers: Layers,
): void {
  const { canvas } = context;
  const step = Math.ceil(Math.sqrt((canvas.width * canvas.height) / MAX_FUSED_PIXELS));
  const image = new ImageData(Math.ceil(canvas.width / step), Math.ceil(canvas.height / step));
  fuse(image.data, [image.width, image.height], plane, framing, layers);
  if (step === 1) return context.putImageData(image, 0, 0);
  Object.assign(scratch, { width: image.width, height: image.height });
  scratch.getContext('2d')?.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(scratch, 0, 0, canvas.width, canvas.height);
}

export function paintPane(
  context: CanvasRenderingContext2D,
  plane: Plane,
  framing: Framing,
  layers: Layers,
  outlines: Outline[],
): void {
  paintLayers(context, plane, framing, layers);

  const { across, down } = PLANES[plane];
  const { from, to } = framing;
  const { width, height } = context.canvas;
  const toPixels = new DOMMatrix()
    .scale(width / (to[across] - from[across]), height / (to[down] - from[down]))
    .translate(-0.5 - from[across], -0.5 - from[down]);
  const inPixels = (path: Path2D) => {
    const scaled = new Path2D();
    scaled.addPath(path, toPixels);
    return scaled;
  };
  // Lines of the full width would hide a slice as small as a mosaic's.
  const slimming = Math.min(1, Math.max(0.6, Math.abs(toPixels.a) / (2 * devicePixelRatio)));
  const thickness = slimming * Math.max(devicePixelRatio, screen.width / 2200);
  const edges = outlines.map(({ edge }) => inPixels(edge));
  Object.assign(context, { lineCap: 'square', lineWidth: 3.4 * thickness, strokeStyle: CASING });
  for (const edge of edges) context.stroke(edge);
  outlines.forEach(({ colour, area }, at) => {
    Object.assign(context, {
      lineWidth: (area ? 1.8 : 1.4) * thickness,
      strokeStyle: lineColour(colour),
      fillStyle: `${colour}30`,
    });
    if (area) context.fill(inPixels(area));
    context.stroke(edges[at]);
  });
}

/** Paints a canvas that is no viewport's, having sized it for the screen. */
export function paintCanvas(
  canvas: HTMLCanvasElement,
  plane: Plane,
  framing: Framing,
  layers: Layers,
  outlines: Outline[] = [],
): void {
  canvas.width = Math.round(framing.width * devicePixelRatio);
  canvas.height = Math.round(framing.height * devicePixelRatio);
  paintPane(canvas.getContext('2d')!, plane, framing, layers, outlines);
}
