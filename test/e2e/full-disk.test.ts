import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, scratchFolders } from '#test/support/files';
import { windows, writeSmallPhantom } from './studies';
import { ask, reviewed } from './work.js';

const [folder, launch] = [scratchFolders(), windows()];
const IN_OWN_MOUNTS = ['--map-root-user', '--mount'];
const canMount =
  spawnSync('unshare', [...IN_OWN_MOUNTS, 'mount', '-t', 'tmpfs', 'none', folder()]).status === 0;

test.runIf(canMount)(
  'a full disk gives a clear message, the space is freed, and the app goes on',
  async () => {
    const home = folder();
    const starter = join(home, 'start');
    mkdirSync(join(home, 'library'));
    // The library lies on a disk of 8 MB that only the app sees.
    const script = `#!/bin/sh\nexec unshare ${IN_OWN_MOUNTS.join(' ')} sh -c 'mount -t tmpfs -o size=8m none "$LIBRARY" && exec "$VOXKIN_ELECTRON" "$@"' - "$@"\n`;
    writeFileSync(starter, script, { mode: 0o755 });
    const window = await launch(home, {
      executablePath: starter,
      args: [ROOT, '--no-sandbox'],
      env: { LIBRARY: join(home, 'library') },
    });

    const tooLarge = await reviewed(window, (await writeSmallPhantom(folder())).pet);
    await expect(tooLarge()).rejects.toThrow('The disk is full. Free some space and try again.');
    expect(await ask(window, 'library.list')).toEqual([]);
    const fitting = await reviewed(window, (await writeSmallPhantom(folder(), { size: [40, 40, 20] })).pet);
    const id = await fitting();
    expect(await ask(window, 'library.list')).toMatchObject([{ id }]);
  },
);
