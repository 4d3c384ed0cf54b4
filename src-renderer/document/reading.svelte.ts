import sameJson from 'fast-deep-equal';
import type { SignedReport } from '#shared/contract/reading';
import { call, on } from '../ipc';
import type { Autosave } from './autosave.svelte';

/** Typing is saved once it has come to rest. */
const TYPING_DELAY_MS = 400;

/** The reader's impression of a scan, and its signed reports. Create it while a component starts. */
export class Reading {
  impression = $state('');
  /** The latest first. */
  signed = $state.raw<SignedReport[]>([]);
  private savedImpression: string;

  constructor(
    private readonly seriesId: string,
    stored: { impression: string; reports: SignedReport[] },
    private readonly autosave: Autosave,
  ) {
    this.impression = stored.impression;
    this.savedImpression = stored.impression;
    this.signed = stored.reports;
    $effect(() => {
      const { impression } = this;
      const timer = setTimeout(() => this.save(impression), TYPING_DELAY_MS);
      return () => clearTimeout(timer);
    });
    $effect(() => on('results', () => this.refresh()));
    // A report has been sent once the archive has answered.
    $effect(() => on('sends', () => this.refresh()));
  }

  /** The signed report that stands. */
  get standing(): SignedReport | undefined {
    return this.signed.at(0);
  }

  async save(text = this.impression): Promise<void> {
    if (text === this.savedImpression) return;
    await this.autosave.watch(call('reading.saveImpression', { seriesId: this.seriesId, text }));
    this.savedImpression = text;
  }

  async refresh(): Promise<void> {
    const signed = await call('reports.list', { seriesId: this.seriesId });
    if (!sameJson(signed, this.signed)) this.signed = signed;
  }
}
