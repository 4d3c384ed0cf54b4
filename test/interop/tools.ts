import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, vi } from 'vitest';
import { freePort, isListening, LOOPBACK } from '#test/support/archive';
import { CLI, scratchFolders } from '#test/support/files';

const scratch = scratchFolders();

/** The built command on the system's own Node, as its users run it. */
export const voxkin = (...args) => spawnSync('node', [CLI, ...args.map(String)], { encoding: 'utf8' });

export function succeeds(...args) {
  const { status, stdout, stderr } = voxkin(...args);
  expect(status, stderr).toBe(0);
  return stdout;
}

/** What dciodvfy takes a file for, and its errors. */
export function validate(file) {
  const [kind, ...errors] = spawnSync('dciodvfy', [file], { encoding: 'utf8' })
    .stderr.split('\n')
    .filter((line) => line && !line.includes('Warning'));
  return { kind, errors };
}

export const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));

export const column = (table, heading) => {
  const [headings, ...rows] = table
    .trimEnd()
    .split('\n')
    .map((line) => line.split('\t'));
  return rows.map((row) => row[headings.indexOf(heading)]);
};

/** Every element of the files' data sets with its whole value, as DCMTK reads them, in a fixed order. */
export function dumpsOf(files) {
  const pixelFolder = scratch();
  const digestOf = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');
  const text = execFileSync('dcmdump', ['-q', '+L', '+W', pixelFolder, ...files], {
    encoding: 'latin1',
    maxBuffer: 2 ** 28,
  });
  const isContent = (line) => /^ *\(/.test(line) && !/^ *\((0002|fffe),|\) SQ /.test(line);
  return text
    .replace(/=(\S+\.raw) .*/g, (_, path) => digestOf(path))
    .split('# Dicom-File-Format')
    .slice(1)
    .map((dump) => dump.split('\n').filter(isContent).join('\n'))
    .sort();
}

/** Call at the top of a test file. Returns a starter of servers, all stopped after each test. */
export function servers() {
  const running = [];
  afterEach(() => Promise.all(running.splice(0).map(({ stop }) => stop())));
  return async (command, args, ...ports) => {
    // DCMTK otherwise waits 40 ms for an acknowledgement with every message.
    const child = spawn(command, args.map(String), {
      stdio: 'ignore',
      env: { ...process.env, TCP_NODELAY: '1' },
    });
    const exited = once(child, 'exit');
    running.push({ stop: () => (child.kill('SIGKILL'), exited) });
    for (const port of ports) await vi.waitUntil(() => isListening(port), { timeout: 30_000 });
    return running.at(-1);
  };
}

export async function orthancIn(folder, changes = {}) {
  const dicomPort = await freePort();
  const httpPort = await freePort();
  const configuration = join(folder, 'orthanc.json');
  const settings = {
    StorageDirectory: folder,
    IndexDirectory: folder,
    SyncStorageArea: false,
    DicomAet: 'ORTHANC',
    DicomPort: dicomPort,
    HttpPort: httpPort,
    RemoteAccessAllowed: false,
    DicomAlwaysAllowFind: true,
    DicomAlwaysAllowGet: true,
    DefaultEncoding: 'Utf8',
    Plugins: ['/usr/share/orthanc/plugins/libOrthancDicomWeb.so'],
    ...changes,
  };
  writeFileSync(configuration, JSON.stringify(settings));
  return {
    command: ['Orthanc', [configuration], dicomPort, httpPort],
    dicomPort,
    rest: `http://${LOOPBACK}:${httpPort}`,
    dimse: `ORTHANC@${LOOPBACK}:${dicomPort}`,
    dicomweb: `http://${LOOPBACK}:${httpPort}/dicom-web`,
  };
}
