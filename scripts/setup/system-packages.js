import { capture, fail, hasProgram, IS_ROOT, say } from './shell.js';

export const ELECTRON_PACKAGES = ['libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1', 'libxss1'];

/** Counts what a package provides too: Ubuntu's `libgtk-3-0t64` stands in for `libgtk-3-0`. */
function installedNames() {
  const lines = capture('dpkg-query', ['-W', '-f', '${db:Status-Status} ${Package} ${Provides}\n']).split(
    '\n',
  );
  return new Set(
    lines.filter((line) => line.startsWith('installed ')).flatMap((line) => line.split(/[ ,]+/)),
  );
}

function aptGet(...args) {
  capture('apt-get', ['-o', 'DPkg::Lock::Timeout=600', '-y', ...args], {
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
}

/** A new machine has no package lists, and old lists name files that are gone. */
export function refreshPackageLists() {
  // Unlike an installation, an update does not wait for another's lock.
  if (IS_ROOT) capture('flock', ['/var/lib/apt/lists', 'apt-get', 'update']);
}

/** Installs missing Debian packages as root; for anyone else, prints the command and stops. */
export function ensureSystemPackages(names) {
  if (!hasProgram('dpkg-query')) return;
  const installed = installedNames();
  const missing = names.filter((name) => !installed.has(name));
  if (!missing.length) return;
  const install = ['install', '--no-install-recommends', ...missing];
  if (!IS_ROOT) {
    fail(
      `System packages are missing. Install them, then try again:\n\n  sudo apt-get update && sudo apt-get ${install.join(' ')}\n`,
    );
  }
  say(`Running as root, so installing the missing system packages: ${missing.join(' ')}`);
  refreshPackageLists();
  aptGet(...install);
}
