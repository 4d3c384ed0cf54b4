// A result's regional table as measurement groups (TID 1501), one for each region and method.
import { ATLAS_NAMES } from '#shared/atlas/names';
import type { RegionRow } from '#shared/comparison/fitted-result';
import { isZScore, zScoreOf } from '#shared/comparison/normals/z-measure';
import type { Measure } from '#shared/contract/results';
import type { Calibration } from '#shared/contract/stored/calibration';
import { Status, STATUS_NAMES } from '#shared/kinetics/fitting/status';
import { DIAGNOSTICS, standardErrorOf, SUV } from '#shared/kinetics/methods/measures';
import { equationOf } from '#shared/kinetics/regional/calibration';
import { stableUid, type Dataset } from '../encode';
import { clipped, code, type Subject } from './composite';
import { cleanRecord } from './deidentify';
import { findingSite } from './finding-sites';
import { derivationOf, PRIVATE_SCHEME, unitsCode, type MapRecord } from './map-record';
import { coded, container, numeric, text, uid, type Code } from './sr-items';

/** One method's regional values. */
export interface RegionalValues {
  /** Of its main measure, which is that of the `map_` columns. */
  record: MapRecord;
  measures: Measure[];
  rows: RegionRow[];
  referenceNames: string[];
  calibration: Calibration | null;
}

export const COMMENT = code('121106', 'DCM', 'Comment');
const METHOD = code('370129005', 'SCT', 'Measurement Method');
const NO_UNITS = code('1', 'UCUM', 'no units');

const ownCode = (id: string, title: string) => code(clipped(id, 16), PRIVATE_SCHEME, clipped(title, 64));
const derivation = (how: Code) => [coded('HAS CONCEPT MOD', code('121401', 'DCM', 'Derivation'), how)];

// A fit of a region's mean curve is not the mean of its voxels' fits, and DICOM has a code only for the latter.
const OF_REGION = derivation(ownCode('REGIONFIT', "Estimate from the region's mean activity"));
const ITS_ERROR = derivation(ownCode('REGIONFIT-SE', 'Standard error of the regional estimate'));
const OF_VOXELS = {
  map_mean: derivation(code('373098007', 'SCT', 'Mean')),
  map_sd: derivation(code('386136009', 'SCT', 'Standard Deviation')),
  map_median: derivation(code('373099004', 'SCT', 'Median')),
};

/** The private codes are those of the Parametric Map. */
const quantityCode = ({ id, title }: Measure) =>
  id === SUV.id ? code('126401', 'DCM', 'SUVbw') : ownCode(id, title);

function measurementsOf({ values }: RegionRow, measures: Measure[]): Dataset[] {
  const [main] = measures;
  const of = (measure: Measure, column: string, how: Dataset[]) =>
    numeric(quantityCode(measure), values[column], unitsCode({ Units: measure.unit }), how);
  const estimates = measures
    .filter(({ id }) => !DIAGNOSTICS.includes(id) && !isZScore(id))
    .flatMap((measure) => [
      ...of(measure, measure.id, OF_REGION),
      ...of(measure, standardErrorOf(measure).id, ITS_ERROR),
    ]);
  const byCounting = coded(
    'HAS CONCEPT MOD',
    METHOD,
    code('126030', 'DCM', 'Sum of segmented voxel volumes'),
  );
  return [
    ...estimates,
    ...Object.entries(OF_VOXELS).flatMap(([column, how]) => of(main, column, how)),
    ...numeric(code('113071', 'DCM', 'Z-score'), values[zScoreOf(main).id], NO_UNITS, OF_REGION),
    ...numeric(ownCode('CALIBRATED', "SUVR on the site's own scale"), values.calibrated, NO_UNITS),
    ...numeric(code('118565006', 'SCT', 'Volume'), values.volume_mL, code('ml', 'UCUM', 'milliliter'), [
      byCounting,
    ]),
  ];
}

function commentsOn({ status, values }: RegionRow, calibration: Calibration | null): Dataset[] {
  const isDoubtful = STATUS_NAMES.some(
    (name, code) => name === status?.toLowerCase() && code !== Status.fitted,
  );
  const isCalibrated = calibration && Number.isFinite(values.calibrated);
  return [
    ...(isDoubtful ? [`Status of the regional estimate: ${status}`] : []),
    ...(isCalibrated ? [`${equationOf(calibration)}, in ${calibration.regions.join(', ')}`] : []),
  ].map((comment) => text('CONTAINS', COMMENT, comment));
}

/** TID 4019. */
const algorithmOf = (record: MapRecord) => [
  text('HAS CONCEPT MOD', code('111001', 'DCM', 'Algorithm Name'), `Voxkin ${record.Model}`),
  text('HAS CONCEPT MOD', code('111003', 'DCM', 'Algorithm Version'), record.SoftwareVersion),
  text('HAS CONCEPT MOD', code('111002', 'DCM', 'Algorithm Parameters'), derivationOf(record)),
];

/** A de-identified report keeps only the atlas's names, since any other was typed by someone. */
export function measurementGroups(
  subject: Subject,
  { measures, rows, referenceNames, calibration, ...own }: RegionalValues,
) {
  const record = subject.isDeidentified ? cleanRecord(own.record) : own.record;
  return rows.map((row, at) => {
    const name =
      subject.isDeidentified && !ATLAS_NAMES.some(({ name }) => name === row.name)
        ? `Region ${at + 1}`
        : row.name;
    const asReference = coded(
      'CONTAINS',
      code('121071', 'DCM', 'Finding'),
      code('C94970', 'NCIt', 'Reference Region'),
    );
    const content = [
      text('HAS OBS CONTEXT', code('112039', 'DCM', 'Tracking Identifier'), name),
      // The same region of the same scan has the same UID in every version of a report.
      uid(
        code('112040', 'DCM', 'Tracking Unique Identifier'),
        stableUid(subject.origin.frameOfReferenceUid, name),
      ),
      ...(referenceNames.includes(row.name) ? [asReference] : []),
      coded('HAS CONCEPT MOD', METHOD, ownCode(record.Model, record.ModelTitle)),
      ...findingSite(name),
      ...algorithmOf(record),
      ...measurementsOf(row, measures),
      ...commentsOn(row, subject.isDeidentified ? null : calibration),
    ];
    return container(code('125007', 'DCM', 'Measurement Group'), content, '1501');
  });
}
