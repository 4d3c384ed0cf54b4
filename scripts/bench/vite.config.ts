import { mergeConfig } from 'vite';
import cli from '../../vite.cli.config.ts';

export default mergeConfig(cli, {
  build: { outDir: 'out/bench', rolldownOptions: { input: { index: 'scripts/bench/index.ts' } } },
});
