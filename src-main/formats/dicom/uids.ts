export const SYNTAX = {
  implicit: '1.2.840.10008.1.2',
  explicit: '1.2.840.10008.1.2.1',
  deflated: '1.2.840.10008.1.2.1.99',
  bigEndian: '1.2.840.10008.1.2.2',
  jpegLossless: '1.2.840.10008.1.2.4.57',
  jpegLosslessFirstOrder: '1.2.840.10008.1.2.4.70',
  jpegLsLossless: '1.2.840.10008.1.2.4.80',
  jpeg2000Lossless: '1.2.840.10008.1.2.4.90',
  jpeg2000: '1.2.840.10008.1.2.4.91',
  rle: '1.2.840.10008.1.2.5',
} as const;

export const STORAGE = {
  pet: '1.2.840.10008.5.1.4.1.1.128',
  legacyEnhancedPet: '1.2.840.10008.5.1.4.1.1.128.1',
  enhancedPet: '1.2.840.10008.5.1.4.1.1.130',
  ct: '1.2.840.10008.5.1.4.1.1.2',
  enhancedCt: '1.2.840.10008.5.1.4.1.1.2.1',
  mr: '1.2.840.10008.5.1.4.1.1.4',
  enhancedMr: '1.2.840.10008.5.1.4.1.1.4.1',
  secondaryCapture: '1.2.840.10008.5.1.4.1.1.7',
  parametricMap: '1.2.840.10008.5.1.4.1.1.30',
  segmentation: '1.2.840.10008.5.1.4.1.1.66.4',
} as const;

/** These are written, and never imported. */
export const DOCUMENT_STORAGE = {
  comprehensiveSr: '1.2.840.10008.5.1.4.1.1.88.33',
  encapsulatedPdf: '1.2.840.10008.5.1.4.1.1.104.1',
} as const;

export const IMPLEMENTATION = {
  uid: '2.25.178254017364099153726840297114583902617',
  name: 'VOXKIN',
} as const;
