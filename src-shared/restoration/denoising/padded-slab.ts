import type { Vec3 } from '../../imaging/grid';
import { dotProduct, placeTaps, sumShifted, type Tap } from '../../numerics/simd/rows';
import { allocate, kernels, place, scoped } from '../../numerics/simd/workspace';
import { widened, type Box, type Field, type Slices } from './box';
import { reachOf, type Filter } from './filters';

const BLOCK = 16;

/**
 * Some slices of a box in the kernels' memory, for one thread to filter. Its images have `reach` more slices on
 * either side, and as many zeros between one row and the next, and between one slice and the next. So a filter is
 * a sum of shifted copies of one long array, which never tests for an edge.
 */
export class PaddedSlab {
  /** With the slices that are only read. */
  readonly whole: Slices;
  private readonly rowLength: number;
  private readonly planeLength: number;

  constructor(
    readonly box: Box,
    readonly own: Slices,
    private readonly reach: Vec3,
  ) {
    this.whole = widened(own, reach[2]);
    this.rowLength = box.size[0] + reach[0];
    this.planeLength = BLOCK * Math.ceil((this.rowLength * (box.size[1] + reach[1] + 2)) / BLOCK);
  }

  /** An image of zeros, with room before and after it for what a filter reads beyond its ends. */
  image(): Float32Array {
    const length = (this.whole.to - this.whole.from) * this.planeLength;
    const room = (Math.ceil(this.reach[2] / 2) + 2) * this.planeLength;
    return allocate(Float32Array, length + 2 * room)
      .fill(0)
      .subarray(room, room + length);
  }

  /** Some slices of an image, padding included. */
  part(image: Float32Array, { from, to }: Slices = this.own): Float32Array {
    const first = this.whole.from;
    return image.subarray((from - first) * this.planeLength, (to - first) * this.planeLength);
  }

  /** The box's rows as runs of an image, and where they lie, end to end, in a field. */
  private rowsIn(slices: Slices) {
    const [width, height, depth] = this.box.size;
    const from = Math.max(0, slices.from);
    const to = Math.min(depth, slices.to);
    // What a filter spreads beyond the first row must stay in that row's slice.
    const firstRow = Math.ceil(this.reach[1] / 2) + 1;
    const runs = allocate(Uint32Array, 2 * height * (to - from));
    for (let slice = from, at = 0; slice < to; slice++) {
      for (let row = 0; row < height; row++, at += 2) {
        runs[at] = (slice - this.whole.from) * this.planeLength + (firstRow + row) * this.rowLength;
        runs[at + 1] = width;
      }
    }
    return { runs, start: from * width * height, end: to * width * height };
  }

  load(field: Field): Float32Array {
    const image = this.image();
    scoped(() => {
      const { runs, start, end } = this.rowsIn(this.whole);
      const packed = place(Float32Array, field.subarray(start, end));
      kernels().unpackRuns(packed.byteOffset, runs.byteOffset, runs.length / 2, image.byteOffset);
    });
    return image;
  }

  /** Writes the slab's own slices into a field. */
  store(image: Float32Array, field: Field): void {
    scoped(() => {
      const { runs, start, end } = this.rowsIn(this.own);
      const packed = allocate(Float32Array, end - start);
      kernels().packRuns(image.byteOffset, runs.byteOffset, runs.length / 2, 1, packed.byteOffset);
      field.set(packed, start);
    });
  }

  private alongAxes([x, y, z]: Filter): Tap[][] {
    const spaced = (taps: Tap[], stride: number) =>
      taps.map(({ shift, weight }) => ({ shift: shift * stride, weight }));
    return [x, spaced(y, this.rowLength), spaced(z, this.planeLength)];
  }

  /** A filter of few taps, in one pass. */
  filterAtOnce(from: Float32Array, filter: Filter, to: Float32Array, slices: Slices, adds = false): void {
    const taps = this.alongAxes(filter).reduce((earlier, next) =>
      next.flatMap((b) => earlier.map((a) => ({ shift: a.shift + b.shift, weight: a.weight * b.weight }))),
    );
    sumShifted(this.part(from, slices), taps, this.part(to, slices), adds);
  }

  /** A filter of many taps, axis by axis, in place. `spare` is any other image. */
  smooth(image: Float32Array, filter: Filter, spare: Float32Array, slices: Slices = this.whole): void {
    const [x, y, z] = this.alongAxes(filter);
    const reach = reachOf(filter)[2];
    const from = Math.max(this.whole.from, slices.from - reach);
    const to = Math.min(this.whole.to, slices.to + reach);
    scoped(() => {
      // One slice at a time, so that it is still in the cache for the second axis. The rows before it come too.
      const before = BLOCK * Math.ceil((this.rowLength * (reachOf(filter)[1] + 1)) / BLOCK);
      const across = allocate(Float32Array, this.planeLength + 2 * before);
      const alongX = placeTaps(x).byteOffset;
      const alongY = placeTaps(y).byteOffset;
      for (let slice = from; slice < to; slice++) {
        const offset = 4 * (slice - this.whole.from) * this.planeLength;
        const source = image.byteOffset + offset - 4 * before;
        kernels().sumShifted(source, alongX, x.length, 0, across.byteOffset, across.length);
        const middle = across.byteOffset + 4 * before;
        kernels().sumShifted(middle, alongY, y.length, 0, spare.byteOffset + offset, this.planeLength);
      }
    });
    sumShifted(this.part(spare, slices), z, this.part(image, slices));
  }

  multiply(a: Float32Array, b: Float32Array, to: Float32Array, slices: Slices = this.whole): void {
    const [first, second, product] = [a, b, to].map((image) => this.part(image, slices));
    kernels().multiply(first.byteOffset, second.byteOffset, product.byteOffset, product.length);
  }

  /** `sum += factor·image` */
  add(sum: Float32Array, factor: number, image: Float32Array): void {
    kernels().addScaled(sum.byteOffset, image.byteOffset, sum.length, factor);
  }

  /** Over the slab's own slices. */
  dot(a: Float32Array, b: Float32Array): number {
    return dotProduct(this.part(a), this.part(b));
  }
}
