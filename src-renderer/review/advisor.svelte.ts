import type { Advice } from '#shared/trust/advice';
import { call } from '../ipc';
import { Job } from '../ui/job.svelte';
import type { Session } from '../workspace/session.svelte';

/** The ranking of the methods. It outlives its panel, and holds until anything but the method changes. */
export class Advisor {
  readonly job = new Job();
  private latest = $state.raw<{ basis: string; advice: Advice } | null>(null);

  constructor(private readonly session: Session) {
    $effect(() => () => this.job.cancel());
  }

  private readonly protocol = $derived.by(() => ({
    ...this.session.protocol,
    input: this.session.input,
    methods: [],
    uncertainty: false,
  }));
  private readonly basis = $derived.by(() => JSON.stringify([this.protocol, this.session.inputsDigest]));

  get advice(): Advice | null {
    return this.latest?.basis === this.basis ? this.latest.advice : null;
  }

  async rank(): Promise<void> {
    const { protocol, basis } = this;
    const advice = await this.job.run('Preparing', (options) =>
      call('analysis.advise', { seriesId: this.session.id, protocol }, options),
    );
    if (advice) this.latest = { basis, advice };
  }
}
