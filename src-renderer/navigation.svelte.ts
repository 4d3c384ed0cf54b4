import type { OpenedSeries } from '#shared/contract/ipc/library';
import type { SeriesSummary } from '#shared/contract/ipc/records';
import { call } from './ipc';

/** What the window shows: the library, or one series. */
class Navigation {
  /** Null until it has been read. */
  library = $state.raw<SeriesSummary[] | null>(null);
  opened = $state.raw<OpenedSeries | null>(null);

  async refresh(): Promise<void> {
    this.library = await call('library.list', {});
  }

  async open(seriesId: string): Promise<void> {
    await this.showLibrary();
    this.opened = await call('series.open', { seriesId });
  }

  /** Passing through here between two series ends the first one's worker, and all that it holds. */
  async showLibrary(): Promise<void> {
    if (this.opened) {
      this.opened = null;
      await call('series.close', {});
    }
    await this.refresh();
  }
}

export const navigation = new Navigation();
