import { safeStorage } from 'electron';
import type { DestinationStore } from '#main/library/destinations';
import type { Peer } from '#main/pacs/operations';
import type { SavedDestination } from '#shared/contract/ipc/pacs';
import { addressOf, type Credentials, type Destination } from '#shared/contract/pacs';
import { InputError } from '#shared/contract/problem';

// Without a keyring, Electron on Linux would "encrypt" with a key that is the same everywhere.
const hasSecretStore = () =>
  safeStorage.isEncryptionAvailable() &&
  (process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text');

/** The user's archives and the site's, with their credentials. */
export class Destinations {
  private readonly untilClosed = new Map<string, { address: string; credentials: Credentials }>();

  constructor(
    private readonly store: DestinationStore,
    private readonly presets: readonly Destination[],
  ) {}

  list(): SavedDestination[] {
    const all = [
      ...this.presets.map((destination) => ({ id: `site:${destination.name}`, destination, preset: true })),
      ...this.store.list().map((entry) => ({ ...entry, preset: false })),
    ];
    return all.map((entry) => {
      const address = addressOf(entry.destination);
      const isHeld = this.untilClosed.get(entry.id)?.address === address;
      const isStored = this.store.sealedCredentials(entry.id, address);
      return { ...entry, credentials: isHeld ? 'session' : isStored ? 'stored' : 'none' };
    });
  }

  get(id: string): SavedDestination {
    const found = this.list().find((entry) => entry.id === id);
    if (!found) throw new InputError('This destination has been removed.');
    return found;
  }

  credentials(id: string, destination: Destination): Credentials {
    const address = addressOf(destination);
    const held = this.untilClosed.get(id);
    if (held?.address === address) return held.credentials;
    const sealed = this.store.sealedCredentials(id, address);
    try {
      return sealed ? JSON.parse(safeStorage.decryptString(sealed)) : {};
    } catch {
      throw new InputError(
        `The credentials of ${destination.name} cannot be unlocked. Unlock the system's keyring, or forget them and enter them again.`,
      );
    }
  }

  peer(id: string): Peer {
    const { destination } = this.get(id);
    return { destination, credentials: this.credentials(id, destination) };
  }

  saveCredentials(id: string, changes: Credentials): void {
    const { destination, credentials: before } = this.peer(id);
    const [address, credentials] = [addressOf(destination), { ...before, ...changes }];
    this.forgetCredentials(id);
    if (!hasSecretStore()) this.untilClosed.set(id, { address, credentials });
    else this.store.saveCredentials(id, address, safeStorage.encryptString(JSON.stringify(credentials)));
  }

  forgetCredentials(id: string): void {
    this.untilClosed.delete(id);
    this.store.removeCredentials(id);
  }
}
