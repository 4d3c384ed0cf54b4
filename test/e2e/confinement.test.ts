import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT, scratchFolders } from '#test/support/files';
import { windows } from './studies';

const scratch = scratchFolders();
const launch = windows();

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
