import type { Sorting, StateFilter } from './worklist';

/** They outlast the library's view, so that a reader comes back from a scan to the same list. */
class Filters {
  search = $state('');
  state = $state<StateFilter>('all');
  sorting = $state.raw<Sorting>({ key: 'imported', sign: -1 });

  clear(): void {
    this.search = '';
    this.state = 'all';
  }
}

export const filters = new Filters();
