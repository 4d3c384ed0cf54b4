/** A series' folder. */
export const VOXEL_FILE = 'voxels.f32';

// A result's folder. Maps hold only the voxels of the mask, which is a small part of a scan's grid.
export const MASK = 'mask.u32';
export const REGION_NAMES = 'regions.json';
export const REGION_VOXELS = 'regions.u32';
export const mapName = (method: number, measureId: string) => `${method}-${measureId}.f32`;

/** A signed report's folder. A result without regions has no `values`. */
export const REPORT_FILES = {
  pdf: 'report.pdf',
  html: 'report.html',
  pdfAsDicom: 'report_pdf.dcm',
  values: 'values_sr.dcm',
} as const;
