import type { Decoder } from '@cornerstonejs/codec-charls/decode';
import { SYNTAX } from './uids';

/** Turns one compressed image into little-endian samples. */
type Codec = (encoded: Uint8Array, pixelCount: number, bytesPerPixel: number) => Promise<Uint8Array>;

const MARKERS = { jpeg2000Start: 0xff4f, frames: [0xffc3, 0xfff7], end: Buffer.of(0xff, 0xd9) };

// PS3.5 annex G: one PackBits segment for each byte of a sample, the most significant first.
const rle: Codec = async (encoded, pixelCount, bytesPerPixel) => {
  const view = new DataView(encoded.buffer, encoded.byteOffset, encoded.length);
  const decoded = new Uint8Array(pixelCount * bytesPerPixel);
  if (view.getUint32(0, true) !== bytesPerPixel) throw new RangeError('Wrong number of segments.');
  for (let segment = 0; segment < bytesPerPixel; segment++) {
    let from = view.getUint32(4 + 4 * segment, true);
    for (let to = bytesPerPixel - 1 - segment; to < decoded.length;) {
      const control = view.getInt8(from);
      from++;
      if (control === -128) continue;
      // A negative control repeats the next byte, and any other copies bytes as they are.
      const isRepeat = control < 0;
      const count = Math.abs(control) + 1;
      for (let i = 0; i < count; i++) {
        decoded[to] = view.getUint8(isRepeat ? from : from + i);
        to += bytesPerPixel;
      }
      from += isRepeat ? 1 : count;
    }
  }
  return decoded;
};

/** The samples that a JPEG, JPEG-LS or JPEG 2000 stream declares in its own header. */
function declaredSamples(stream: Buffer): number {
  if (stream.readUInt16BE(0) === MARKERS.jpeg2000Start) {
    const width = stream.readUInt32BE(8) - stream.readUInt32BE(16);
    const height = stream.readUInt32BE(12) - stream.readUInt32BE(20);
    return width * height * stream.readUInt16BE(40);
  }
  let at = 2;
  while (!MARKERS.frames.includes(stream.readUInt16BE(at))) at += 2 + stream.readUInt16BE(at + 2);
  return stream.readUInt16BE(at + 5) * stream.readUInt16BE(at + 7) * stream[at + 9];
}

// The decoders trust their input: a cut stream can keep them busy for a minute, and a wrong size fill memory.
function checkStream(encoded: Uint8Array, pixelCount: number): void {
  const stream = Buffer.from(encoded.buffer, encoded.byteOffset, encoded.length);
  const isWhole = stream.subarray(-8).includes(MARKERS.end);
  if (!isWhole || declaredSamples(stream) !== pixelCount) throw new RangeError('Not the declared image.');
}

const jpegLossless: Codec = async (encoded, pixelCount, bytesPerPixel) => {
  checkStream(encoded, pixelCount);
  const { Decoder } = await import('jpeg-lossless-decoder-js');
  const samples = new Decoder().decode(new Uint8Array(encoded).buffer, 0, encoded.length, bytesPerPixel);
  return new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength);
};

function compiledCodec(load: () => Promise<new () => Decoder>): Codec {
  let loading: ReturnType<typeof load> | undefined;
  return async (encoded, pixelCount) => {
    checkStream(encoded, pixelCount);
    loading ??= load();
    const LoadedDecoder = await loading;
    const decoder = new LoadedDecoder();
    try {
      decoder.getEncodedBuffer(encoded.length).set(encoded);
      decoder.decode();
      return new Uint8Array(decoder.getDecodedBuffer());
    } finally {
      decoder.delete();
    }
  };
}

// The codecs would otherwise chatter on standard output, where results go.
const SILENT = { print() {}, printErr() {} };

const jpegLs = compiledCodec(async () => {
  const { default: load } = await import('@cornerstonejs/codec-charls/decode');
  return (await load(SILENT)).JpegLSDecoder;
});

const jpeg2000 = compiledCodec(async () => {
  const { default: load } = await import('@cornerstonejs/codec-openjpeg/decode');
  return (await load(SILENT)).J2KDecoder;
});

export const CODECS = new Map<string, Codec>([
  [SYNTAX.rle, rle],
  [SYNTAX.jpegLossless, jpegLossless],
  [SYNTAX.jpegLosslessFirstOrder, jpegLossless],
  [SYNTAX.jpegLsLossless, jpegLs],
  [SYNTAX.jpeg2000Lossless, jpeg2000],
  [SYNTAX.jpeg2000, jpeg2000],
]);
