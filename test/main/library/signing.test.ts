import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { savedResult } from '#main/app/saved-result';
import { backUp, restore } from '#main/library/backup';
import { REPORT_FILES } from '#main/library/file-names';
import { historyOf } from '#main/library/history';
import { report } from '#main/operations/save-results';
import { COLOUR_MAPS } from '#shared/display/colour-maps';
import { scratchFolders } from '#test/support/files';
import { readTsv } from '#test/support/fitting';
import {
  addFittedStudy,
  datasetOf,
  groupOf,
  itemsNamed,
  PROTOCOL,
  sign,
  STAND_IN_PDF,
  valueIn,
  writeDicomStudy,
} from '#test/support/signing';
import { exportMaps, fit, using } from '#test/support/small-library';

const scratch = scratchFolders();
const KEY_IMAGE = {
  caption: 'Through the <striatum>',
  png: PNG.sync.write(new PNG({ width: 3, height: 2 })),
};
let original, seriesId, analysisId;

beforeAll(async () => {
  original = join(scratch(), 'library');
  const study = await writeDicomStudy(scratch());
  ({ seriesId, analysisId } = await using(original, (library) => addFittedStudy(library, study)));
});

/** A library with one DICOM scan and its live result. */
function freshLibrary() {
  const folder = join(scratch(), 'library');
  cpSync(original, folder, { recursive: true });
  return folder;
}

const bytesOf = async (library, { id }, file) =>
  Buffer.from(await library.reports.file(id, REPORT_FILES[file]));
const textOf = (page) => page.replace(/<style>[^]*?<\/style>|<[^>]*>/g, ' ').replace(/\s+/g, ' ');
const history = (library) => historyOf(library.db, seriesId).map(({ text }) => text);

function dropRegion(library) {
  const ids = library.regions.list(seriesId).map(({ id }) => id);
  library.regions.save(seriesId, ids.slice(0, -1), []);
}

function queueForArchive(library, { pdf }) {
  const target = { destinationId: 'pacs', destinationName: 'Main PACS', address: 'PACS@127.0.0.1:104' };
  return library.sends.add(seriesId, target, async (folder) => {
    const path = join(folder, 'report.dcm');
    writeFileSync(path, 'report');
    const instances = [{ path, sopInstanceUid: pdf.sopInstanceUid, sopClassUid: '1.1', syntax: '1.2' }];
    return { title: 'Report', patient: library.series.summary(seriesId).patient, instances, spare: null };
  });
}

async function sendToArchive(library, report, outcome) {
  const sendId = await queueForArchive(library, report);
  await library.sends.record(sendId, library.sends.pending(sendId), [outcome]);
  await library.sends.remove(sendId);
}

test('a signed report outlasts refits and drafts, and the next version says what it supersedes', () =>
  using(freshLibrary(), async (library) => {
    library.reports.addKeyImage(analysisId, KEY_IMAGE);
    const first = await sign(library, analysisId);
    const files = () => Promise.all(Object.keys(REPORT_FILES).map((file) => bytesOf(library, first, file)));
    const asSigned = await files();

    library.reports.removeKeyImage(analysisId, first.keyImageIds[0]);
    library.reports.saveImpression(seriesId, 'Another opinion');
    const refit = await fit(library, seriesId, { live: true, protocol: PROTOCOL });
    const second = await sign(library, refit.id, { impression: 'Reduced on the right.' });
    await fit(library, seriesId, { live: true, protocol: PROTOCOL });
    expect(library.analyses.list(seriesId).map(({ number }) => number)).toEqual([3, 2, 1]);
    expect([await files(), library.reports.read(first.id)]).toEqual([asSigned, first]);
    expect(library.series.summary(seriesId).signed).toMatchObject({
      id: second.id,
      version: 2,
      sentAt: null,
    });
    expect(() => library.db.exec("UPDATE reports SET content = '{}'")).toThrow('cannot be changed');

    expect(String(await bytesOf(library, first, 'html'))).toContain(KEY_IMAGE.png.toString('base64'));
    expect(textOf(String(await bytesOf(library, second, 'html')))).toMatch(
      /Version 2\. It supersedes version 1, signed by Curie, Irène on .* Reason: The wrong side was named/,
    );
    for (const [file, earlier] of [
      ['pdfAsDicom', first.pdf],
      ['values', first.values],
    ]) {
      const [predecessor] = datasetOf(await bytesOf(library, second, file)).PredecessorDocumentsSequence;
      const [instance] = predecessor.ReferencedSeriesSequence[0].ReferencedSOPSequence;
      expect(instance.ReferencedSOPInstanceUID).toBe(earlier.sopInstanceUid);
    }

    writeFileSync(join(library.folders.pathOf(first.id), REPORT_FILES.pdf), STAND_IN_PDF.toReversed());
    await expect(bytesOf(library, first, 'pdf')).rejects.toThrow(
      /Version 1 of the signed report.*has changed/,
    );
  }));

test("the structured report holds the table's numbers, with their units, sides and source", () =>
  using(freshLibrary(), async (library) => {
    const dataset = datasetOf(await bytesOf(library, await sign(library, analysisId), 'values'));
    const saved = await exportMaps(library, analysisId, scratch());
    const rows = readTsv(saved.find((path) => path.endsWith('kinpar.tsv')));
    expect(rows.length).toBeGreaterThan(5);
    for (const row of rows) {
      const group = groupOf(dataset, row.name);
      expect(valueIn(group, 'Binding potential', 'REGIONFIT')).toBeCloseTo(Number(row.BPND), 7);
      expect(valueIn(group, 'Binding potential', 'REGIONFIT-SE')).toBeCloseTo(Number(row.BPNDse), 7);
      expect(valueIn(group, 'Distribution volume ratio', '373098007')).toBeCloseTo(Number(row.map_mean), 7);
      expect(itemsNamed(group, 'Finding')).toHaveLength(Number(PROTOCOL.reference.includes(row.name)));
    }
    const putamen = groupOf(dataset, 'Left-Putamen');
    const [site] = itemsNamed(putamen, 'Finding Site');
    const codes = [site, ...site.ContentSequence].map((item) => item.ConceptCodeSequence[0].CodeValue);
    expect(codes).toEqual(['89278009', '7771000']);
    const [volume] = itemsNamed(putamen, 'Volume')[0].MeasuredValueSequence;
    expect(volume.MeasurementUnitsCodeSequence[0]).toMatchObject({
      CodeValue: 'ml',
      CodingSchemeDesignator: 'UCUM',
    });

    const { dicom } = library.series.stored(seriesId).header;
    expect(dataset).toMatchObject({
      StudyInstanceUID: dicom.studyInstanceUid,
      AccessionNumber: 'A17',
      VerificationFlag: 'VERIFIED',
      CompletionFlag: 'COMPLETE',
    });
    const [evidence] = dataset.CurrentRequestedProcedureEvidenceSequence[0].ReferencedSeriesSequence;
    expect(evidence.SeriesInstanceUID).toBe(dicom.seriesInstanceUid);
    const [impression] = itemsNamed(itemsNamed(dataset, 'Qualitative Evaluations')[0], 'Impression');
    expect(impression.TextValue).toBe('Reduced binding in the left putamen.\r\nMüller should be seen again.');
  }));

test('nothing is signed that has changed since the reader saw it', () =>
  using(freshLibrary(), async (library) => {
    await expect(sign(library, analysisId, { keyImageIds: [seriesId] })).rejects.toThrow(
      'key images have changed',
    );
    async function printWhileRegionsChange() {
      dropRegion(library);
      return STAND_IN_PDF;
    }
    await expect(sign(library, analysisId, {}, printWhileRegionsChange)).rejects.toThrow('out of date');
    await expect(sign(library, analysisId, { outdatedNote: null })).rejects.toThrow('out of date');
    expect([library.reports.signed(seriesId), library.folders.ids().length]).toEqual([[], 2]);

    const accepted = await sign(library, analysisId);
    expect(String(await bytesOf(library, accepted, 'html'))).toMatch(/OUT OF DATE[^]*The reader was told so/);
    expect(String(await bytesOf(library, accepted, 'values'))).toContain('This result is out of date');
    await expect(sign(library, analysisId, { supersedes: null })).rejects.toThrow('signed in the meantime');
  }));

test('a version that waits in the queue does not go once it is superseded', () =>
  using(freshLibrary(), async (library) => {
    const sendId = await queueForArchive(library, await sign(library, analysisId));
    const verify = () => library.sends.verify(sendId, library.sends.pending(sendId));
    await verify();
    await sign(library, analysisId);
    await expect(verify()).rejects.toThrow('Version 1 has been superseded');
  }));

test('regions that were renamed after the fit are reported by their new names, each with its own value', () =>
  using(freshLibrary(), async (library) => {
    const before = datasetOf(await bytesOf(library, await sign(library, analysisId), 'values'));
    const swapped = { 'Left-Putamen': 'Left-Caudate', 'Left-Caudate': 'Left-Putamen' };
    const regions = library.regions.list(seriesId);
    library.regions.save(
      seriesId,
      regions.map(({ id }) => id),
      regions.map((region) => ({ ...region, name: swapped[region.name] ?? region.name })),
    );
    const signed = await sign(library, analysisId);
    const after = datasetOf(await bytesOf(library, signed, 'values'));
    const bindingIn = (dataset, name) => valueIn(groupOf(dataset, name), 'Binding potential', 'REGIONFIT');
    expect(signed.outdatedNote).toBe(null);
    expect(bindingIn(after, 'Left-Caudate')).toBe(bindingIn(before, 'Left-Putamen'));
    expect(bindingIn(after, 'Left-Caudate')).not.toBe(bindingIn(before, 'Left-Caudate'));
    expect(String(await bytesOf(library, signed, 'html'))).toContain('“Left-Caudate” was “Left-Putamen”');
  }));

test('a signed result cannot be deleted, and its scan only when that is meant', () =>
  using(freshLibrary(), async (library) => {
    await sign(library, analysisId);
    expect(() => library.bin.add([analysisId])).toThrow('has been signed');
    library.bin.add([seriesId]);
    await expect(library.bin.empty([seriesId])).rejects.toThrow('1 signed report');
    expect(library.folders.ids()).toHaveLength(3);
    await library.bin.empty([seriesId], { withSignedReports: true });
    expect([library.folders.ids(), history(library)]).toEqual([[], []]);
  }));

test('reports, drafts and the history survive the bin, a lost database, a backup and its restore', async () => {
  const folder = freshLibrary();
  const stateOf = async (library) => ({
    history: history(library),
    signed: library.reports.signed(seriesId),
    impression: library.reports.impression(seriesId),
    keyImages: library.reports.keyImages(analysisId),
    pdf: await bytesOf(library, library.reports.signed(seriesId).at(-1), 'pdf'),
  });
  const [before, backup] = await using(folder, async (library) => {
    library.reports.saveImpression(seriesId, 'A draft');
    library.reports.addKeyImage(analysisId, KEY_IMAGE);
    const other = await fit(library, seriesId, { protocol: PROTOCOL });
    await library.departures.record([other.id], { kind: 'table', place: 'Clipboard' }, async () => {});
    library.bin.add([other.id]);
    await library.bin.empty([other.id]);
    const signed = await sign(library, analysisId);
    await sendToArchive(library, signed, { state: 'refused', detail: 'Out of resources' });
    expect(library.reports.read(signed.id).sentAt).toBe(null);
    await sendToArchive(library, signed, { state: 'stored', detail: '' });
    library.bin.add([seriesId]);
    library.bin.putBack([seriesId]);
    return [await stateOf(library), await backUp(library, scratch())];
  });
  expect(before.signed[0].sentAt).not.toBe(null);
  expect(before.history).toEqual(
    [
      /^Imported/,
      /^Regions changed/,
      /^Result #1 fitted/,
      /^Result #2 fitted/,
      /^Table \(result #2\) to Clipboard/,
      /^Result #2 moved to the bin/,
      /^Result #2 deleted for good/,
      /^Report version 1 \(result #1\) signed by Curie, Irène/,
      /^Main PACS has not stored all.*Out of resources/,
      /taken off the queue/,
      /^Main PACS has stored/,
      /^Scan moved to the bin/,
      /^Scan put back/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );

  rmSync(join(folder, 'library.sqlite'));
  await using(folder, async (library) => expect(await stateOf(library)).toEqual(before));
  await using(folder, (library) => restore(library, backup));
  const restored = expect.stringMatching(/^Restored from a backup/);
  expect(await using(folder, stateOf)).toEqual({ ...before, history: [...before.history, restored] });
});

test('a restore keeps what was signed and sent after its backup', async () => {
  const folder = freshLibrary();
  const signed = await using(folder, async (library) => {
    const backup = await backUp(library, scratch());
    await sign(library, analysisId);
    const later = await fit(library, seriesId, { protocol: PROTOCOL });
    await sendToArchive(library, await sign(library, later.id), { state: 'stored', detail: '' });
    const reports = library.reports.signed(seriesId);
    await restore(library, backup);
    return reports;
  });
  await using(folder, async (library) => {
    expect(library.reports.signed(seriesId)).toEqual(signed);
    expect(await bytesOf(library, signed[0], 'pdf')).toEqual(STAND_IN_PDF);
    expect(library.analyses.list(seriesId)).toMatchObject(
      signed.map(({ analysisId }) => ({ id: analysisId, live: false, damage: null })),
    );
  });
});

test('a report names its own result after a restore has renumbered that', async () => {
  const folder = freshLibrary();
  await using(folder, async (library) => {
    const backup = await backUp(library, scratch());
    const refit = await fit(library, seriesId, { live: true, protocol: PROTOCOL });
    expect((await sign(library, refit.id)).resultNumber).toBe(1);
    await restore(library, backup);
  });
  await using(folder, async (library) => {
    const [signed] = library.reports.signed(seriesId);
    expect([signed.resultNumber, library.analyses.summary(signed.analysisId).number]).toEqual([2, 2]);
  });
});

describe('the report', () => {
  const draft = (reading) =>
    using(freshLibrary(), (library) => {
      const saved = savedResult(library, analysisId, reading);
      saved.series.header.acquisition.doseMbq = 370;
      return report(saved);
    });
  const firstPageOf = (page) => /<section class="first[^]*?<h2>/.exec(page)[0];

  test('leads with the measure and the colours on screen, and marks a draft', async () => {
    const map = { measureId: 'BPND', colourMap: 'viridis', range: [0, 3.3], threshold: 0.5 };
    const page = await draft({ shown: { methodId: 'logan', map }, impression: 'Low <b>uptake</b>' });
    const first = firstPageOf(page);
    expect(textOf(first)).toMatch(
      /Not signed.*Accession A17.*Brain receptor study.*Dose 370 MBq.*Binding potential, cerebellum cortex as reference.*Low &#60;b&#62;uptake.*BPND 0 .* 3.3 Black: no estimate, or below 0.5.*Putamen/,
    );
    const allowed = new Set(
      COLOUR_MAPS.viridis.colours
        .slice(Math.floor((256 * 0.5) / 3.3))
        .map((colour) => colour.map(Math.floor).join()),
    );
    const seen = new Set();
    for (const [, base64] of first.matchAll(/base64,([^"]+)/g)) {
      const { data } = PNG.sync.read(Buffer.from(base64, 'base64'));
      for (let at = 0; at < data.length; at += 4) seen.add(data.subarray(at, at + 3).join());
    }
    expect([...seen].filter((colour) => !allowed.has(colour))).toEqual(['0,0,0']);
    expect(textOf(page)).not.toMatch(/[{}]|Findings|\de-\d/);
  });

  test('keeps a name as text in the margins too', async () => {
    const identity = {
      name: '"};</style><script>^A\\',
      id: '7',
      birthDate: '',
      sex: '',
      studyDate: '',
      accessionNumber: 'B2',
    };
    const page = await draft({ identity });
    expect(page).not.toContain('<script');
    expect(/@top-left \{ content: "([^"]*)"; font/.exec(page)[1]).toMatch(/^\\000022 .*script.*ID 7$/);
  });
});
