import type { Decoder } from '@cornerstonejs/codec-charls/decode';
import { SYNTAX } from './uids';

/** Turns one compressed image into little-endian samples. */
type Codec = (encoded: Uint8Array, pixelCount: number, bytesPerPixel: number) => Promise<Uint8Array>;

// PS3.5 annex G: one PackBits segment for each byte of a sample, the most significant first.
const rle: Codec = async (encoded, pixelCount, bytesPerPixel) => {
  const view = new DataView(encoded.buffer, encoded.byteOffset, encoded.length);
  const decoded = new Uint8Array(pixelCount * bytesPerPixel);
  if (view.getUint32(0, true) !== bytesPerPixel) throw new RangeError('Wrong number of segments.');
  for (let segment = 0; segment < bytesPerPixel; segment++) {
    let from = view.getUint32(4 + 4 * segment, true);
    for (let to = bytesPerPixel - 1 - segment; to < decoded.length;) {
      const control = view.getInt8(from++);
      if (control === -128) continue;
      for (let left = Math.abs(control); left >= 0; left--, to += bytesPerPixel) {
        decoded[to] = view.getUint8(control < 0 && left ? from : from++);
      }
    }
  }
  return decoded;
};

const jpegLossless: Codec = async (encoded, _, bytesPerPixel) => {
  const { Decoder } = await import('jpeg-lossless-decoder-js');
  const samples = new Decoder().decode(new Uint8Array(encoded).buffer, 0, encoded.length, bytesPerPixel);
  return new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength);
};

function compiledCodec(load: () => Promise<new () => Decoder>): Codec {
  let loading: ReturnType<typeof load> | undefined;
  return async (encoded) => {
    const decoder = new (await (loading ??= load()))();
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
