declare module 'dicom-character-set' {
  export function convertBytes(characterSet: string, bytes: Uint8Array, options: { vr?: string }): string;
}

declare module '@cornerstonejs/codec-*' {
  export interface Decoder {
    getEncodedBuffer(length: number): Uint8Array;
    decode(): void;
    getDecodedBuffer(): Uint8Array;
    delete(): void;
  }
  export default function load(options: {
    print(): void;
    printErr(): void;
  }): Promise<Record<'JpegLSDecoder' | 'J2KDecoder', new () => Decoder>>;
}

declare module 'jpeg-lossless-decoder-js' {
  export class Decoder {
    decode(encoded: ArrayBuffer, offset: number, length: number, bytesPerPixel: number): ArrayBufferView;
  }
}

declare module '*.woff?inline' {
  const dataUri: string;
  export default dataUri;
}

declare module 'dcmjs' {
  type Elements = Record<string, unknown>;
  const dcmjs: {
    data: {
      DicomMetaDictionary: { denaturalizeDataset(dataset: object): Elements };
      DicomDict: new (meta: Elements) => {
        dict: Elements;
        write(options?: { allowInvalidVRLength: boolean }): ArrayBuffer;
      };
    };
  };
  export default dcmjs;
}
