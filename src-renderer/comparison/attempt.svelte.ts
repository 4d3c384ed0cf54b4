import { untrack } from 'svelte';
import { InputError } from '#shared/contract/problem';
import type { Dissimilarity } from '#shared/contract/remedy';
import type { CallOptions } from '../ipc';
import { Job } from '../ui/job.svelte';

/**
 * An analysis that is run again whenever its input changes, and that may be refused for differences which the user
 * can allow. Create it while a component starts.
 */
export class Attempt<Input, Outcome> {
  readonly job = new Job();
  /** With the input that it came from. It is null from the moment that the input changes. */
  done = $state.raw<{ input: Input; outcome: Outcome } | null>(null);
  /** The differences for which the latest run was refused. */
  refused = $state.raw<Dissimilarity[]>([]);

  /** `input` gives null while there is nothing to run. */
  constructor(
    private readonly input: () => Input | null,
    private readonly work: (input: Input, options: CallOptions) => Promise<Outcome>,
  ) {
    $effect(() => {
      input();
      untrack(() => void this.run());
      return () => this.job.cancel();
    });
  }

  async run(): Promise<void> {
    const input = this.input();
    this.done = null;
    this.refused = [];
    this.job.error = '';
    if (input === null) return;
    const outcome = await this.job.run('Starting', (options) =>
      this.work(input, options).catch((error) => {
        const isRefusal = error instanceof InputError && !options.signal.aborted;
        if (isRefusal && error.remedy?.id === 'allow-different') this.refused = error.remedy.kinds;
        throw error;
      }),
    );
    if (outcome) this.done = { input, outcome };
  }
}
