import { defineConfig } from 'vite';
import { voxkinPlugins } from './scripts/build/plugins.ts';

// Dependencies are bundled: the command starts faster and installs without Electron or SQLite.
export default defineConfig({
  plugins: voxkinPlugins(),
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'out/cli',
    license: { fileName: 'third-party-licenses.md' },
    rolldownOptions: { input: { voxkin: 'src-main/cli/voxkin.ts' } },
  },
});
