import { MessageChannelMain, utilityProcess, type UtilityProcess, type WebContents } from 'electron';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { JobOptions } from '#shared/contract/job';
import type { Parcel } from '#shared/contract/ipc/call';
import { CHANNELS } from '#shared/contract/ipc/channels';
import { InputError } from '#shared/contract/problem';
import { logFault } from './log';
import { unpackError } from '#main/formats/files/packed-error';
import type { FromWorker, TaskInput, TaskName, TaskResult, ToWorker } from './worker';

/** Long enough for the steps of one dialog to share a process. */
const IDLE_MS = 3000;

export const WORKER_LOST =
  'The calculation stopped unexpectedly, perhaps for lack of memory. Nothing that was saved is lost. Try again.';

interface Pending {
  task: TaskName;
  /** The process that is working on it. */
  child: UtilityProcess;
  resolve(value: unknown): void;
  reject(error: Error): void;
  onProgress: JobOptions['onProgress'];
}

type Job = JobOptions & { id?: string };

/** Its message is for the user, and its name tells the log that the input is not at fault. */
class WorkerLost extends InputError {
  override name = 'WorkerLost';
}

/** A utility process that starts when it is needed, and again after a crash. */
export class WorkerProcess {
  /** The process that takes new tasks. */
  private child: UtilityProcess | null = null;
  /** With it, those that are finishing their last task. */
  private readonly children = new Set<UtilityProcess>();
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
    for (const child of this.children) this.end(child, new DOMException('Stopped', 'AbortError'));
  }

  /** Stops the process as soon as it has no `task` under way. Later tasks get a new one. */
  retire(task: TaskName): void {
    const { child } = this;
    if (!child) return;
    this.child = null;
    for (const [id, pending] of this.pending) {
      if (pending.child !== child || pending.task === task) continue;
      child.postMessage({ cancel: id } satisfies ToWorker);
      pending.reject(new DOMException('Stopped', 'AbortError'));
    }
    this.endIfRetired(child);
  }

  private async start(task: TaskName, input: unknown, job: Job, toPage: boolean): Promise<unknown> {
    job.signal?.throwIfAborted();
    clearTimeout(this.idleTimer);
    this.child ??= this.fork();
    const { child } = this;
    const id = randomUUID();
    const post = (message: ToWorker) => child.postMessage(message);
    const cancel = () => post({ cancel: id });
    job.signal?.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.pending.set(id, { task, child, resolve, reject, onProgress: job.onProgress });
        post({ id, requestId: job.id ?? id, task, input, toPage });
      });
    } finally {
      job.signal?.removeEventListener('abort', cancel);
      this.pending.delete(id);
      this.endIfRetired(child);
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
      else if ('error' in message) pending?.reject(unpackError(message.error));
      else pending?.resolve(message.value);
    });
    child.on('exit', (code) => {
      if (!this.children.has(child)) return;
      const wasInUse = child === this.child;
      logFault(`${this.name} exited with ${code}`, null);
      this.detach(child, new WorkerLost(WORKER_LOST));
      if (wasInUse) this.options.onLost?.();
    });
    this.children.add(child);
    return child;
  }

  private endIfRetired(child: UtilityProcess): void {
    const isBusy = [...this.pending.values()].some((pending) => pending.child === child);
    if (child !== this.child && this.children.has(child) && !isBusy)
      this.end(child, new DOMException('Stopped', 'AbortError'));
  }

  private end(child: UtilityProcess, reason: Error): void {
    this.detach(child, reason);
    if (child.pid) child.kill();
    else child.once('spawn', () => child.kill());
  }

  private detach(child: UtilityProcess, reason: Error): void {
    this.children.delete(child);
    if (child === this.child) this.child = null;
    for (const pending of this.pending.values()) if (pending.child === child) pending.reject(reason);
  }
}
