import type { Advice } from '#shared/trust/advice';
import type { ScanDocument } from '../document/scan-document.svelte';
import { call } from '../ipc';
import { Job } from '../ui/job.svelte';

/** The ranking of the methods. It outlives its panel, and holds until anything but the method changes. */
export class Advisor {
  readonly job = new Job();
  private latest = $state.raw<{ basis: string; advice: Advice } | null>(null);

  constructor(private readonly doc: ScanDocument) {
    $effect(() => () => this.job.cancel());
  }

  private readonly protocol = $derived.by(() => ({
    ...this.doc.protocol,
    input: this.doc.input,
    methods: [],
    denoise: 'auto' as const,
    uncertainty: false,
  }));
  private readonly basis = $derived.by(() => JSON.stringify([this.protocol, this.doc.inputsDigest]));

  get advice(): Advice | null {
    return this.latest?.basis === this.basis ? this.latest.advice : null;
  }

  async rank(): Promise<void> {
    const { protocol, basis } = this;
    const advice = await this.job.run('Preparing', (options) =>
      call('analysis.advise', { seriesId: this.doc.id, protocol }, options),
    );
    if (advice) this.latest = { basis, advice };
  }
}
