import { chmodSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '#shared/contract/problem';
import { AnalysisStore } from './analyses';
import { DATABASE_NAME, openDatabase, type Database } from './database';
import { DestinationStore } from './destinations';
import { DATA_FOLDER, DataFolders, ownedFolders } from './folders';
import { MIGRATIONS } from './migrations';
import { ProtocolStore } from './protocols';
import { RegionStore } from './regions';
import { SendStore } from './sends';
import { SeriesStore } from './series';

/** The studies of one user: a SQLite database, and the folders of voxels that its rows own. */
export class Library {
  readonly db: Database;
  readonly folders: DataFolders;
  readonly series: SeriesStore;
  readonly regions: RegionStore;
  readonly analyses: AnalysisStore;
  readonly protocols: ProtocolStore;
  readonly destinations: DestinationStore;
  readonly sends: SendStore;
  /** Settles once what an earlier crash left behind has been removed. */
  readonly swept: Promise<void>;

  constructor(
    readonly folder: string,
    migrations = MIGRATIONS,
  ) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const file = join(folder, DATABASE_NAME);
    const data = join(folder, DATA_FOLDER);
    // A new database would own none of the folders, and the sweep would delete them all.
    if (!statSync(file, { throwIfNoEntry: false })?.size && existsSync(data) && readdirSync(data).length) {
      throw new InputError(
        `${folder} holds data but no ${DATABASE_NAME}. Put that file back, or move the folder away to start a new library.`,
      );
    }
    this.db = openDatabase(file, migrations);
    chmodSync(folder, 0o700);
    chmodSync(file, 0o600);
    this.folders = new DataFolders(folder);
    this.series = new SeriesStore(this.db, this.folders);
    this.regions = new RegionStore(this.db);
    this.analyses = new AnalysisStore(this.db, this.folders);
    this.protocols = new ProtocolStore(this.db);
    this.destinations = new DestinationStore(this.db);
    this.sends = new SendStore(this.db, this.folders);

    const owned = new Set(ownedFolders(this.db));
    this.swept = this.folders.remove(this.folders.ids().filter((id) => !owned.has(id)));
  }

  close(): void {
    this.db.close();
  }
}
