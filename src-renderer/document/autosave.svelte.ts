import { call } from '../ipc';
import { confirm, dismiss, messageOf } from '../ui/notices.svelte';

const RETRY_EVERY_MS = 3000;

/** Sees that a change which could not be saved is tried again, and is never dropped without the user's word. */
export class Autosave {
  /** Why the library lacks some change. Empty when it has them all. */
  failure = $state('');
  private failureCount = 0;
  private underWay: Promise<unknown> = Promise.resolve();

  /** `saveAll` brings the library up to date with the open series. */
  constructor(private readonly saveAll: () => Promise<void>) {
    const isUnsaved = $derived(this.failure !== '');
    $effect(() => {
      void call('window.setUnsaved', { unsaved: isUnsaved });
      if (!isUnsaved) return;
      const timer = setInterval(() => this.retry(), RETRY_EVERY_MS);
      return () => clearInterval(timer);
    });
  }

  /** Every save passes through here. */
  watch<T>(saving: Promise<T>): Promise<T> {
    const noted = saving.catch((error) => {
      this.failure = messageOf(error);
      this.failureCount++;
    });
    this.underWay = Promise.all([this.underWay, noted]).then(() => {});
    return saving;
  }

  async retry(): Promise<void> {
    await this.underWay;
    const failuresBefore = this.failureCount;
    // `watch` notes the failure.
    await this.saveAll().catch(() => {});
    await this.underWay;
    if (this.failureCount !== failuresBefore) return;
    dismiss(this.failure);
    this.failure = '';
  }

  /** True once all is saved, or the user has given it up. */
  async mayLeave(): Promise<boolean> {
    await this.retry();
    if (!this.failure) return true;
    const text = `The latest changes to this scan could not be saved. ${this.failure} If you stay, Voxkin keeps trying.`;
    return confirm('Leave without saving?', text, 'Discard the changes');
  }
}
