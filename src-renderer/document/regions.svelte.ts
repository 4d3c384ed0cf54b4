import { regionColour, type RegionRecord } from '#shared/contract/ipc/records';
import type { Region } from '#shared/contract/scan';
import type { Grid } from '#shared/imaging/grid';
import { unionOfSets } from '#shared/imaging/voxel-set';
import { freeRegionName, isNameFree } from '#shared/kinetics/regional/region-names';

const UNDO_STEPS = 100;

export type Role = 'reference' | 'highBinding';

/** The regions of one scan. The list is never changed in place, so undo only has to keep old lists. */
export class Regions {
  list = $state.raw<RegionRecord[]>([]);
  /** By id, so that a role survives renaming, and comes back when a deletion is undone. */
  roles = $state<Record<Role, string[]>>({ reference: [], highBinding: [] });
  /** How many changes are on their way to the library. */
  saving = $state(0);
  /** What the library holds; null after a failure, when that is not known. */
  private stored: RegionRecord[] | null;
  private latestSave = Promise.resolve();
  private past = $state.raw<RegionRecord[][]>([]);
  private future = $state.raw<RegionRecord[][]>([]);

  constructor(
    private readonly grid: Grid,
    stored: RegionRecord[],
    private readonly save: (order: string[], changed: RegionRecord[]) => Promise<void>,
  ) {
    this.list = stored;
    this.stored = stored;
  }

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  withRole(role: Role): RegionRecord[] {
    return this.roles[role].flatMap((id) => this.list.filter((region) => region.id === id));
  }

  setRole(role: Role, id: string, has: boolean): void {
    for (const other of Object.keys(this.roles) as Role[]) {
      if (has || other === role) this.roles[other] = this.roles[other].filter((held) => held !== id);
    }
    if (has) this.roles[role].push(id);
  }

  isNameFree(name: string, among = this.list): boolean {
    return isNameFree(name, among);
  }

  /** One step to undo, with the removal of `replacedIds`. A region takes the role of the one of its name that it replaces. */
  add(regions: readonly (Region & { id?: string })[], replacedIds: readonly string[] = []): RegionRecord[] {
    const replaced = this.list.filter(({ id }) => replacedIds.includes(id));
    const list = this.list.filter((region) => !replaced.includes(region));
    const keptCount = list.length;
    for (const { id = crypto.randomUUID(), name: wanted, label, voxels } of regions) {
      const name = freeRegionName(wanted, list);
      const colour = regionColour(list.length);
      const former = replaced.find((region) => region.name === name);
      for (const holders of Object.values(this.roles))
        if (former && holders.includes(former.id)) holders.push(id);
      list.push({ id, name, label, colour, hidden: former?.hidden ?? false, voxels });
    }
    const added = list.slice(keptCount);
    this.commit(list);
    return added;
  }

  addEmpty(): RegionRecord {
    let number = 1;
    while (!this.isNameFree(`Region ${number}`)) number++;
    return this.add([{ name: `Region ${number}`, label: null, voxels: new Uint32Array() }])[0];
  }

  update(id: string, changes: Partial<RegionRecord>): void {
    this.commit(this.list.map((region) => (region.id === id ? { ...region, ...changes } : region)));
  }

  hide(which: readonly RegionRecord[], hidden: boolean): void {
    this.commit(
      this.list.map((region) =>
        which.includes(region) && region.hidden !== hidden ? { ...region, hidden } : region,
      ),
    );
  }

  remove(id: string): void {
    this.commit(this.list.filter((region) => region.id !== id));
  }

  /** `into` keeps its name, colour and role. */
  merge(into: RegionRecord, other: RegionRecord): void {
    const merged = { ...into, voxels: unionOfSets([into.voxels, other.voxels], this.grid) };
    this.commit(
      this.list
        .filter(({ id }) => id !== other.id)
        .map((region) => (region.id === into.id ? merged : region)),
    );
  }

  undo(): void {
    if (!this.canUndo) return;
    this.future = [...this.future, this.list];
    this.replace(this.past[this.past.length - 1]);
    this.past = this.past.slice(0, -1);
  }

  redo(): void {
    if (!this.canRedo) return;
    this.past = [...this.past, this.list];
    this.replace(this.future[this.future.length - 1]);
    this.future = this.future.slice(0, -1);
  }

  /** Brings the library up to date. It does nothing unless there is a change, or an earlier try failed. */
  async flush(): Promise<void> {
    const { list, stored } = this;
    if (stored === list) return;
    this.stored = list;
    this.saving++;
    try {
      await this.save(
        list.map(({ id }) => id),
        list.filter((region) => !stored?.includes(region)),
      );
    } catch (error) {
      this.stored = null;
      throw error;
    } finally {
      this.saving--;
    }
  }

  /** Settles once the latest change is in the library. */
  saved(): Promise<void> {
    return this.latestSave;
  }

  private commit(list: RegionRecord[]): void {
    this.past = [...this.past.slice(1 - UNDO_STEPS), this.list];
    this.future = [];
    this.replace(list);
  }

  private replace(list: RegionRecord[]): void {
    this.list = list;
    this.latestSave = this.flush();
  }
}
