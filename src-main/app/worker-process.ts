import { MessageChannelMain, utilityProcess, type UtilityProcess, type WebContents } from 'electron';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { JobOptions } from '#main/formats/source';
import type { Parcel } from '#shared/contract/ipc/call';
import { CHANNELS } from '#shared/contract/ipc/channels';
import { InputError } from '#shared/contract/problem';
import { logFault } from './log';
import type { FromWorker, TaskInput, TaskName, TaskResult, ToWorker } from './worker';

/** Long enough for the steps of one dialog to share a process. */
const IDLE_MS = 3000;

export const WORKER_LOST =
  'The calculation stopped unexpectedly, perhaps for lack of memory. Nothing that was saved is lost. Try again.';

interface Pending {
  resolve(value: unknown): void;
  reject(error: Error): void;
  onProgress: JobOptions['onProgress'];
}

type Job = JobOptions & { id?: string };

/** A utility process that starts when it is needed, and again after a crash. */
export class WorkerProcess {
  private child: UtilityProcess | null = null;
  private readonly pending = new Map<string, Pending>();
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly name: string,
    private readonly page: WebContents,
    private readonly options: { stopWhenIdle: boolean; onLost?: () => void },
  ) {}

  run<Name extends TaskName>(task: Name, input: TaskInput<Name>, job: Job = {}): Promise<TaskResult<Name>> {
    return this.start(task, input, job, false) as Promise<TaskResult<Name>>;
  }

  /** As `run`, but the result goes straight to the page. */
  async deliver<Name extends TaskName>(
    task: Name,
    input: TaskInput<Name>,
    job: Job,
  ): Promise<Parcel<TaskResult<Name>>> {
    await this.start(task, input, job, true);
    return { isParcel: true };
  }

  /** Ending the process is the surest way to give back its memory. */
  stop(): void {
    const { child } = this;
    this.detach(new DOMException('Stopped', 'AbortError'));
    if (child?.pid) child.kill();
    else child?.once('spawn', () => child.kill());
  }

  private async start(task: TaskName, input: unknown, job: Job, toPage: boolean): Promise<unknown> {
    job.signal?.throwIfAborted();
    clearTimeout(this.idleTimer);
    const child = (this.child ??= this.fork());
    const id = randomUUID();
    const post = (message: ToWorker) => child.postMessage(message);
    const cancel = () => post({ cancel: id });
    job.signal?.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.pending.set(id, { resolve, reject, onProgress: job.onProgress });
        post({ id, requestId: job.id ?? id, task, input, toPage });
      });
    } finally {
      job.signal?.removeEventListener('abort', cancel);
      this.pending.delete(id);
      if (this.options.stopWhenIdle && !this.pending.size) {
        clearTimeout(this.idleTimer);
        this.idleTimer = setTimeout(() => this.stop(), IDLE_MS);
      }
    }
  }

  private fork(): UtilityProcess {
    // What a library prints may hold patient data, so the worker's output goes nowhere.
    const options = { serviceName: this.name, stdio: 'ignore' };
    const child = utilityProcess.fork(join(import.meta.dirname, 'worker.js'), [], options);
    const { port1, port2 } = new MessageChannelMain();
    child.postMessage(null, [port1]);
    this.page.postMessage(CHANNELS.port, null, [port2]);

    child.on('message', (message: FromWorker) => {
      const pending = this.pending.get(message.id);
      if ('stage' in message) pending?.onProgress?.(message.stage, message.fraction);
      else if ('error' in message) pending?.reject(new InputError(message.error));
      else pending?.resolve(message.value);
    });
    child.on('exit', (code) => {
      if (child !== this.child) return;
      logFault(`${this.name} exited with ${code}`, null);
      this.detach(new InputError(WORKER_LOST));
      this.options.onLost?.();
    });
    return child;
  }

  private detach(reason: Error): void {
    this.child = null;
    this.pending.forEach(({ reject }) => reject(reason));
    this.pending.clear();
  }
}
