import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT, scratchFolders } from '#test/support/files';
import * as user from './steps.js';
import { fileEndingWith, windows, writeSmallPhantom } from './studies';

const scratch = scratchFolders();
const launch = windows();

const HOSTILE = '<img src=x onerror="document.title=1">../=1+1';
const NO_SANDBOX = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

test('the page cannot read files, reach the network, navigate or open windows, and the app asks for nothing', async () => {
  const home = scratch();
  const secret = join(scratch(), 'secret.js');
  writeFileSync(secret, 'secret');
  let requests = 0;
  const server = createServer((_request, response) => response.end()).on('connection', () => requests++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const outside = `http://127.0.0.1:${server.address().port}/`;
  const netLog = join(scratch(), 'net.json');
  const window = await launch(home, { args: [`--log-net-log=${netLog}`] });
  const { app, page } = window;

  const preferences = await app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false });
  const climb = `${'..%2f'.repeat(12)}${secret.slice(1)}`;
  const attempts = await page.evaluate(
    async ([addresses, outside, name]) => {
      const loads = (address) =>
        new Promise((resolve) => {
          const script = Object.assign(document.createElement('script'), {
            src: address,
            onload: () => resolve(true),
            onerror: () => resolve(false),
          });
          document.body.append(script);
        });
      document.body.append(
        Object.assign(document.createElement('script'), { textContent: 'globalThis.inlineRan = true' }),
      );
      return {
        node: [typeof require, typeof process],
        inlineRan: 'inlineRan' in globalThis,
        fetched: await Promise.all(
          addresses.map((address) =>
            fetch(address).then(
              () => true,
              () => false,
            ),
          ),
        ),
        loaded: await Promise.all(addresses.map(loads)),
        opened: open(outside),
        granted: await globalThis.voxkin.grantDropped([new File([''], name)]),
      };
    },
    [
      [pathToFileURL(secret).href, `voxkin://app/${climb}`, 'voxkin://app/../main/index.js', outside],
      outside,
      secret,
    ],
  );
  const never = [false, false, false, false];
  expect(attempts).toEqual({
    node: ['undefined', 'undefined'],
    inlineRan: false,
    fetched: never,
    loaded: never,
    opened: null,
    granted: [],
  });
  for (const [name, input] of [
    ['protocols.readFile', { token: secret }],
    ['protocols.readFile', { token: crypto.randomUUID() }],
    ['import.scan', { tokens: [], paths: [secret] }],
    ['library.delete', { seriesIds: ['..'] }],
    ['constructor', {}],
  ]) {
    expect((await window.call(name, input)).error, name).toMatch(/refused|Choose the file again/);
  }

  // A second start gives way to the running one.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  expect(
    spawnSync(process.env.VOXKIN_ELECTRON, [ROOT, `--user-data-dir=${home}`, ...NO_SANDBOX], {
      env,
      timeout: 60_000,
    }).status,
  ).toBe(0);

  const afterLeaving = await app.evaluate(async ({ BrowserWindow }, outside) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    const asked = new Promise((resolve) =>
      webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
    );
    await webContents.executeJavaScript(`location.href = ${JSON.stringify(outside)}`);
    return [await asked, webContents.getURL(), BrowserWindow.getAllWindows().length];
  }, outside);
  expect(afterLeaving).toEqual([true, 'voxkin://app/index.html', 1]);

  await window.close();
  expect(requests).toBe(0);
  const { events, constants } = JSON.parse(readFileSync(netLog, 'utf8'));
  const outgoing = ['URL_REQUEST_START_JOB', 'TCP_CONNECT', 'HOST_RESOLVER_MANAGER_REQUEST'].map(
    (name) => constants.logEventTypes[name],
  );
  expect(outgoing).not.toContain(undefined);
  expect(events.filter(({ type }) => outgoing.includes(type))).toEqual([]);
  // The console has reported each refusal.
  window.faults.length = 0;
});

/** Root may write anywhere, unless it gives that power up. */
function withoutOverride() {
  if (!NO_SANDBOX.length) return {};
  const executablePath = join(scratch(), 'electron');
  writeFileSync(
    executablePath,
    `#!/bin/sh\nexec setpriv --bounding-set=-dac_override "$VOXKIN_ELECTRON" "$@"\n`,
    { mode: 0o755 },
  );
  return { executablePath, args: [ROOT] };
}

test('hostile names stay text, faults give a message and the app goes on, and the log names nobody', async () => {
  const [home, saved, locked] = [scratch(), scratch(), scratch()];
  const { pet, labels } = await writeSmallPhantom(scratch(), { size: [36, 36, 20] });
  const window = await launch(home, withoutOverride());
  const { page } = window;
  await user.importStudy(window, pet, {
    async review() {
      await user.field(window, 'Patient').fill(HOSTILE);
      await user.field(window, 'Patient ID').fill('SECRET-ID');
    },
  });
  await user.importLabels(window, labels);
  await window.button('Use the cerebellar cortex').click();
  await window.button('Left-Putamen').click();
  await user.type(user.field(window, 'Region name'), `=1+1${HOSTILE}`);
  await user.fit(window);

  await user.openTab(window, 'Table');
  await page.getByRole('cell', { name: `=1+1${HOSTILE}` }).waitFor();
  expect(await page.getByRole('group', { name: 'Patient' }).textContent()).toContain(HOSTILE);
  expect([await page.locator('img').count(), await page.title()]).toEqual([0, 'Voxkin']);
  await window.savesAs(join(saved, 'table.tsv'));
  await window.button('Save the table').click();
  await page.getByText('Saved table.tsv').waitFor();
  expect(readFileSync(join(saved, 'table.tsv'), 'utf8')).toMatch(/^"?'=1\+1/m);
  await user.saveMaps(window, saved);
  const report = readFileSync(fileEndingWith(saved, '.html'), 'utf8');
  expect([report.includes('SECRET-ID'), report.includes('<img src=x')]).toEqual([true, false]);

  // Nothing is replaced without consent.
  const mapFile = fileEndingWith(saved, 'meas-DVR_mimap.nii.gz');
  writeFileSync(mapFile, 'mine');
  await window.presses(0);
  await user.pick(window, 'Export', 'Maps as NIfTI…');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(readFileSync(mapFile, 'utf8')).toBe('mine');
  await window.presses(1);
  await user.pick(window, 'Export', 'Maps as NIfTI…');
  await expect.poll(() => statSync(mapFile).size, { timeout: 30_000 }).toBeGreaterThan(1000);

  chmodSync(locked, 0o500);
  await window.chooses(locked);
  await user.pick(window, 'Export', 'Maps as NIfTI…');
  expect(await page.getByRole('dialog').getByRole('alert').textContent()).toMatch(
    new RegExp(`no permission.*${locked}`),
  );
  await window.button('Close').click();
  expect(readdirSync(locked)).toEqual([]);

  // The worker is held still until the fit is under way, and then killed.
  const pid = await user.workerPid(window, 'series');
  process.kill(pid, 'SIGSTOP');
  await window.button('Fit').click();
  await window.button('Cancel').waitFor();
  await expect.poll(() => readdirSync(join(window.libraryFolder, 'data')).length).toBe(3);
  process.kill(pid, 'SIGKILL');
  await page.getByRole('complementary').getByText('stopped unexpectedly').waitFor();
  expect(readdirSync(join(window.libraryFolder, 'data'))).toHaveLength(2);
  await user.fit(window);
  await window.button('MTLS1-SC #2').waitFor();

  const inLibrary = readdirSync(window.libraryFolder, { recursive: true }).map((name) =>
    join(window.libraryFolder, name),
  );
  expect([window.libraryFolder, ...inLibrary].filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  const log = readFileSync(join(home, 'logs', 'voxkin.log'), 'utf8');
  expect(log).toMatch(/outputs\.saveMaps[^]*Voxkin series exited/);
  expect(log).not.toMatch(/SECRET|img|sub-demo|Putamen|voxkin-test/);
});
