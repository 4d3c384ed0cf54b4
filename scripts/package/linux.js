import { execFile } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { capture, ROOT } from '../setup/shell.js';

const HOME = 'opt/voxkin';
const COPIED = {
  'resources/linux/voxkin.desktop': 'usr/share/applications/voxkin.desktop',
  'resources/icon.svg': 'usr/share/icons/hicolor/scalable/apps/voxkin.svg',
  'resources/icon.png': 'usr/share/icons/hicolor/512x512/apps/voxkin.png',
  LICENSE: 'usr/share/doc/voxkin/copyright',
};

const { version, description, author } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** Turns the builder's folder into a .deb and a portable archive beside it, and returns their paths. */
export async function packForLinux(unpacked, dependencies) {
  const tree = join(dirname(unpacked), 'debian');
  rmSync(tree, { recursive: true, force: true });
  const place = (path) => {
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    return join(tree, path);
  };
  renameSync(unpacked, place(HOME));
  for (const [from, to] of Object.entries(COPIED)) cpSync(join(ROOT, from), place(to));
  for (const name of ['voxkin', 'voxkin-workstation'])
    symlinkSync(`../../${HOME}/${name}`, place(`usr/bin/${name}`));

  const architecture = capture('dpkg', ['--print-architecture']).trim();
  const control = {
    Package: 'voxkin',
    Version: version,
    Architecture: architecture,
    Maintainer: author,
    'Installed-Size': parseInt(capture('du', ['-sk', tree])),
    Depends: dependencies.join(', '),
    Recommends: 'libsecret-1-0',
    Section: 'science',
    Priority: 'optional',
    Description: `${description}\n A workstation and a command line. Research software, not a certified medical device.`,
  };
  const fields = Object.entries(control).map(([key, value]) => `${key}: ${value}\n`);
  writeFileSync(place('DEBIAN/control'), fields.join(''));
  capture('chmod', ['-R', 'u=rwX,go=rX', tree]);
  // Where the system forbids user namespaces, Chromium's sandbox needs this helper to run as root.
  chmodSync(join(tree, HOME, 'chrome-sandbox'), 0o4755);

  const deb = join(dirname(tree), `voxkin_${version}_${architecture}.deb`);
  const archive = join(dirname(tree), `voxkin-${version}-linux-${process.arch}.tar.gz`);
  await Promise.all([
    promisify(execFile)('dpkg-deb', ['--root-owner-group', '-Zgzip', '-z6', '--build', tree, deb]),
    promisify(execFile)('tar', [
      '--owner=0',
      '--group=0',
      '-czf',
      archive,
      '-C',
      join(tree, 'opt'),
      'voxkin',
    ]),
  ]);
  rmSync(tree, { recursive: true });
  return [deb, archive];
}
