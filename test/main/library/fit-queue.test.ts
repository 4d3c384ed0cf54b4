import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { FitQueue } from '#main/app/fit-queue';
import { analysisTasks } from '#main/app/tasks/analysis';
import { protocolSchema } from '#shared/contract/protocol';
import { REFERENCE_REGIONS } from '#shared/simulation/phantom/tissues';
import { scratchFolders } from '#test/support/files';
import { importScan, job, review, saveRegions, using, writeTinyScan } from '#test/support/small-library';

vi.mock('#main/app/log', () => ({ logFault() {} }));

const scratch = scratchFolders();
const PROTOCOL = protocolSchema.parse({ methods: ['mrtm2'], reference: REFERENCE_REGIONS, motion: 'off' });
const WAIT = { timeout: 60_000 };

/** The tasks of the queue's process, run in this one. */
const worker = { run: async (task, input, options) => analysisTasks[task]?.(input, { ...job, ...options }) };
const queueOf = (library) => new FitQueue(library, worker, () => {});
const states = (queue) => queue.list().map(({ state }) => state);

async function addScans(library, patientIds) {
  const files = await writeTinyScan(scratch());
  const inspected = await review(files.pet);
  const regions = await analysisTasks.readRegions({ header: inspected.header, path: files.labels });
  const ids = [];
  for (const patientId of patientIds) {
    ids.push(await importScan(library, files.pet, inspected, patientId));
    saveRegions(library, ids.at(-1), regions);
  }
  return ids;
}

test('the queue leaves the open scan alone, survives a restart, and a failure changes nothing', async () => {
  const path = join(scratch(), 'library');
  const [open, cancelled, failing] = await using(path, async (library) => {
    const ids = await addScans(library, ['A', 'B', 'C']);
    const queue = queueOf(library);
    const own = library.series.protocol(ids[2]);
    queue.add(ids.slice(0, 2), 'Reference', PROTOCOL);
    expect(states(queue)).toEqual(['running', 'waiting']);
    queue.setOpen(ids[0]);
    queue.cancel([ids[1]]);
    queue.add([ids[2]], 'Blood', protocolSchema.parse({ input: 'plasma' }));
    await expect.poll(() => states(queue), WAIT).toEqual(['waiting', 'cancelled', 'failed']);
    expect(library.series.protocol(ids[2])).toEqual(own);
    expect(library.series.list().map(({ stage }) => stage)).toEqual(['regions', 'regions', 'regions']);
    return ids;
  });

  await using(path, async (library) => {
    const queue = queueOf(library);
    queue.goOn();
    await expect.poll(() => states(queue), WAIT).toEqual(['fitted', 'cancelled', 'failed']);
    expect(queue.list()[2].failure.message).toMatch(/blood/i);
    expect([open, cancelled, failing].map((id) => library.series.summary(id).resultCount)).toEqual([1, 0, 0]);

    // The library's list follows a change of the result's inputs.
    const codes = () => library.series.summary(open).leadingResult.warnings.map(({ code }) => code);
    expect(codes()).not.toContain('out-of-date');
    library.regions.save(open, [], []);
    expect(codes()).toContain('out-of-date');

    library.series.renamePatient(failing, library.series.summary(open).patient);
    expect(library.series.summary(failing).patientKey).toBe(library.series.summary(open).patientKey);
  });
});
