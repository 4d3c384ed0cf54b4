import type { Grant } from '#shared/contract/ipc/call';
import type { OpenedSeries } from '#shared/contract/ipc/library';
import type { SeriesSummary } from '#shared/contract/ipc/records';
import { call } from './ipc';

/** What the window shows: the library, or one series. */
class Navigation {
  /** Null until it has been read. */
  library = $state.raw<SeriesSummary[] | null>(null);
  opened = $state.raw<(OpenedSeries & { companions: Grant[] }) | null>(null);

  async refresh(): Promise<void> {
    this.library = await call('library.list', {});
  }

  /** `companions` are label images and blood tables to add to it. */
  async open(seriesId: string, companions: Grant[] = []): Promise<void> {
    await this.showLibrary();
    this.opened = { ...(await call('series.open', { seriesId })), companions };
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
