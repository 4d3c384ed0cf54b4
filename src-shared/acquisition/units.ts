const BECQUERELS: Readonly<Record<string, number>> = {
  bq: 1,
  kbq: 1e3,
  mbq: 1e6,
  gbq: 1e9,
  pci: 0.037,
  nci: 37,
  uci: 37e3,
  mci: 37e6,
};
const MILLILITRES: Readonly<Record<string, number>> = { ml: 1, cc: 1, ccm: 1, cm3: 1, ul: 1e-3, l: 1e3 };

/** One spelling for `kBq/ml`, `kBq·mL⁻¹`, `kBq per mL` and DICOM's `BQML`. */
function spelling(unit: string): string {
  return unit
    .normalize('NFKC')
    .toLowerCase()
    .replace(/μ|micro/g, 'u')
    .replace(/\sper\s/, '/')
    .replace(/[\s^·*.]/g, '')
    .replace(/^([a-z]?(?:bq|ci))(ml|cc|l)(?:[-−]1)?$/, '$1/$2');
}

/** How many Bq/mL one of the unit is; null for what is not an activity concentration, such as SUV. */
export function bqPerMl(unit: string): number | null {
  const [activity, volume, ...rest] = spelling(unit).split('/');
  return (!rest.length && BECQUERELS[activity] / MILLILITRES[volume]) || null;
}

/** How many MBq one of the unit is; null for what is not an activity. */
export const megabecquerels = (unit: string) => BECQUERELS[spelling(unit)] / BECQUERELS.mbq || null;

/** What turns values in one unit into the other; null where nothing does. */
export function unitFactor(from: string, to: string): number | null {
  if (spelling(from) === spelling(to)) return 1;
  return (bqPerMl(from) ?? NaN) / (bqPerMl(to) ?? NaN) || null;
}

/** DICOM's CNTS and PROPCNTS, which do not say whether they are per second. */
export const isCounts = (unit: string | null) => /^(prop)?(cnts|counts?)$/i.test(unit ?? '');

/** DICOM's classic PET states its dose in Bq, and enhanced PET in MBq. Writers mix them up, but no dose is ambiguous. */
export function doseInMbq(stated: number | null | undefined): number | undefined {
  if (!stated) return undefined;
  return stated < 1e4 ? stated : stated / 1e6;
}
