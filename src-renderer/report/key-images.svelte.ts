import type { KeyImage } from '#shared/contract/reading';
import { call, on } from '../ipc';
import type { ShownScan } from '../scene/shown-scan.svelte';
import { Query } from '../ui/query.svelte';

/** The key images of the selected result. Create it while a component starts. */
export class KeyImages {
  private changeCount = $state(0);
  private readonly query: Query<{ analysisId: string; changeCount: number }, KeyImage[]>;

  constructor(private readonly scan: ShownScan) {
    const analysisId = $derived(scan.results.selected?.id);
    this.query = new Query(
      () => (analysisId ? { analysisId, changeCount: this.changeCount } : null),
      ({ analysisId }) => call('reading.keyImages', { analysisId }),
    );
    $effect(() => on('results', () => this.changeCount++));
  }

  /** Null until those of this result have been read. */
  get list(): KeyImage[] | null {
    const { answer } = this.query;
    return answer && answer.input.analysisId === this.scan.results.selected?.id ? answer.value : null;
  }
}
