import { defineConfig } from 'vite';
import { voxkinPlugins } from './scripts/build/plugins.ts';

// Dependencies are bundled: the command starts faster and installs without Electron or SQLite.
export default defineConfig({
  plugins: voxkinPlugins(),
  // The compiled image codecs expect CommonJS's name for it.
  define: { __dirname: 'import.meta.dirname' },
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'out/cli',
    license: { fileName: 'third-party-licenses.md' },
    rolldownOptions: { input: { voxkin: 'src-main/cli/voxkin.ts' } },
  },
});
