// Gets Electron and the system packages that it needs. Every other script does this by itself.
//   --official   insist on the official runtime, as a release must
import { ensureElectron } from './setup/electron.js';

console.log(ensureElectron({ officialOnly: process.argv.includes('--official') }).executable);
