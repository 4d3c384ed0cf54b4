import { randomUUID } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stemOf } from '#main/formats/bids';
import type { Filing } from '#main/library/series';
import { companionKind, namesOtherPatient, type importCalls } from '#shared/contract/ipc/import';
import { regionColour, viewSchema } from '#shared/contract/ipc/records';
import { InputError, refuseErrors } from '#shared/contract/problem';
import { parseProtocol } from '#shared/contract/stored/protocol';
import type { Patient, Region, SeriesHeader } from '#shared/contract/scan';
import { everyFrame, resolveTiming } from '#shared/acquisition/timing';
import { anatomyToScan } from '#shared/imaging/pose';
import { REFERENCE_REGIONS } from '#shared/simulation/phantom/tissues';
import { appendRegions, bring } from '../bring-regions';
import type { Context, Handlers, Request } from '../context';
import { scanInput } from '../scan-inputs';
import type { Inspected } from '#main/operations/import';
import type { Location } from '#main/operations/open-scan';

const DEMO_PATIENT: Patient = { name: 'Phantom^Demo', id: 'VOXKIN-DEMO', birthDate: '', sex: '' };
const DEMO_FINGERPRINT = 'demo';

const IMAGE_FILE = /\.(nii|hdr|mgh|mgz|v|ecat)(\.gz)?$/i;

async function companionsOf(path: string, name: string): Promise<string[]> {
  const beside = await readdir(dirname(path));
  // Beside `p1.nii` and `p1_retest.nii`, `p1_retest_blood.tsv` is the retest's alone.
  const longerNames = beside
    .filter((file) => IMAGE_FILE.test(file) && !companionKind(file))
    .map((file) => stemOf(file).replace(/_pet$/i, ''))
    .filter((other) => other.startsWith(`${name}_`));
  const isOfOtherImage = (file: string) =>
    longerNames.some((other) => stemOf(file) === other || file.startsWith(`${other}_`));
  // Another run's or session's files start with this name too, and go on with an entity of their own.
  const isOwn = (file: string) =>
    file.startsWith(`${name}_`) && !/_(ses|task|trc|rec|run)-|_model-/.test(file.slice(name.length));
  return beside
    .filter((file) => isOwn(file) && companionKind(file) && !isOfOtherImage(file))
    .map((file) => join(dirname(path), file));
}

export function importHandlers({ library, files, jobWorker }: Context): Handlers<typeof importCalls> {
  /** What the latest scan found. */
  const candidates = new Map<string, { location: Location; inspected?: Inspected }>();

  function candidate(id: string) {
    const found = candidates.get(id);
    if (!found) throw new InputError('Choose the files again.');
    return found;
  }

  const inspect = (location: Location, request: Request) =>
    jobWorker.run('inspectSeries', { location }, request);

  /** Gives the function that stores them. They are read first, so that a scan is never stored without them. */
  async function readCompanions(header: SeriesHeader, tokens: string[], request: Request) {
    const paths = tokens.map((token) => files.pathOf(token));
    const labelImages: Region[][] = [];
    for (const path of paths.filter((path) => companionKind(path) === 'labels'))
      labelImages.push(await jobWorker.run('readRegions', { header, path }, request));
    const tables = paths.filter((path) => companionKind(path) === 'blood');
    const blood = tables.length
      ? await jobWorker.run('readAttachment', { header, kind: 'blood', paths: tables }, request)
      : null;
    return (seriesId: string) => {
      for (const found of labelImages) {
        const { regions } = bring(library, seriesId, found, {
          source: 'file',
          needsCheck: true,
          registrations: [],
        });
        appendRegions(library, seriesId, regions, () => true);
      }
      if (blood) library.series.attach(seriesId, blood);
    };
  }

  async function addDemo(folder: string, request: Request): Promise<string> {
    const paths = await jobWorker.run('writeDemo', { folder }, request);
    const location = { path: paths.pet };
    const anatomyLocation = { path: paths.anatomy };
    const inspected = { ...(await inspect(location, request)), fingerprint: DEMO_FINGERPRINT };
    const { header } = inspected;
    const regions = await jobWorker.run('readRegions', { header, path: paths.labels }, request);
    const { blood } = await jobWorker.run(
      'readAttachment',
      { header, kind: 'blood', paths: [paths.blood] },
      request,
    );
    const filing = { patient: DEMO_PATIENT, corrections: {}, besideId: null };
    const anatomy = await inspect(anatomyLocation, request);
    const anatomyId =
      library.series
        .withFingerprint(anatomy.fingerprint)
        .find(({ patient }) => patient.id === DEMO_PATIENT.id)?.id ??
      (await library.series.add({ ...filing, kind: 'anatomy' }, (voxelFile) =>
        jobWorker.run('storeSeries', { location: anatomyLocation, inspected: anatomy, voxelFile }, request),
      ));

    const addRecords = (id: string) => {
      const records = regions.map((region, at) => ({
        ...region,
        id: randomUUID(),
        colour: regionColour(at),
        hidden: !REFERENCE_REGIONS.includes(region.name),
      }));
      library.regions.save(
        id,
        records.map((record) => record.id),
        records,
      );
      library.series.attach(id, { blood });
      library.series.saveProtocol(id, parseProtocol({ input: 'reference' }));
      library.series.saveView(id, viewSchema.parse({ anatomyId }));
    };
    const seriesId = await library.series.add(
      { ...filing, kind: 'dynamic', besideId: anatomyId, addRecords },
      (voxelFile) => jobWorker.run('storeSeries', { location, inspected, voxelFile }, request),
    );
    // The MR image lies elsewhere, as one from another day does.
    const registration = {
      scan: scanInput(library, seriesId),
      anatomy: library.series.stored(anatomyId),
      start: anatomyToScan([], anatomyId, seriesId),
      isNudged: false,
    };
    library.series.saveTransform(seriesId, await jobWorker.run('registerAnatomy', registration, request));
    return seriesId;
  }

  return {
    async 'import.scan'({ tokens }, request) {
      const paths = tokens.map((token) => files.pathOf(token));
      const { found, unreadableCount } = await jobWorker.run('findSeries', { paths }, request);
      candidates.clear();
      const listed = found.map(({ location, ...listing }) => {
        const id = randomUUID();
        candidates.set(id, { location });
        return { ...listing, id };
      });
      return { candidates: listed, unreadableCount };
    },

    async 'import.inspect'({ candidateId }, request) {
      const found = candidate(candidateId);
      found.inspected ??= await inspect(found.location, request);
      const { header, fingerprint } = found.inspected;
      const companions = 'path' in found.location ? await companionsOf(found.location.path, header.name) : [];
      return {
        header,
        known: library.series.withFingerprint(fingerprint),
        companions: companions.map((path) => files.grant(path)),
      };
    },

    'import.join'({ firstId, secondId, corrections }) {
      const id = randomUUID();
      candidates.set(id, {
        location: { runs: [candidate(firstId).location, candidate(secondId).location], corrections },
      });
      return id;
    },

    async 'import.accept'({ candidateId, patient: typed, companionTokens, ...order }, request) {
      const { kind, corrections, besideId } = order;
      const { location, inspected } = candidate(candidateId);
      if (!inspected) throw new InputError('Review the series before importing it.');
      const { header } = inspected;
      refuseErrors(header.problems);
      if (kind === 'dynamic') resolveTiming(header.acquisition, header.frameCount, everyFrame(corrections));
      if (besideId && namesOtherPatient(header.patient, library.series.summary(besideId).patient)) {
        throw new InputError('This series belongs to another patient, so it cannot join this scan.');
      }
      const patient = header.patient ?? { ...typed, birthDate: '', sex: '' };
      const samePatientAs = header.patient ? null : order.samePatientAs;
      const addRecords = await readCompanions(header, companionTokens, request);
      const filing: Filing = { ...order, patient, samePatientAs, addRecords };
      return library.series.add(filing, (voxelFile) =>
        jobWorker.run('storeSeries', { location, inspected, voxelFile }, request),
      );
    },

    async 'import.demo'(_, request) {
      const [known] = library.series.withFingerprint(DEMO_FINGERPRINT);
      if (known) return known.id;
      const scratch = await library.folders.scratch();
      return addDemo(scratch.path, request).finally(() => library.folders.remove([scratch.id]));
    },
  };
}
