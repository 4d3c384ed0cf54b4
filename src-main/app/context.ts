import type { z } from 'zod';
import type { JobOptions } from '#shared/contract/job';
import type { Library } from '#main/library/library';
import type { Call } from '#shared/contract/ipc/call';
import type { Emit } from '#shared/contract/ipc/table';
import type { CloseGuard } from './close-guard';
import type { UserFiles } from './files';
import type { FitQueue } from './fit-queue';
import type { Presets } from '#main/formats/presets';
import type { WorkerProcess } from './worker-process';

/** What the handlers work with. */
export interface Context {
  library: Library;
  presets: Presets;
  files: UserFiles;
  /** Holds the open series, with what it has cached of it. */
  seriesWorker: WorkerProcess;
  /** For imports, exports and other long jobs, which must not hold up the viewer. */
  jobWorker: WorkerProcess;
  /** For talking to archives and scanners, which may share one listening port. */
  networkWorker: WorkerProcess;
  /** For the queued fits, which must hold up neither the viewer nor an import or export. */
  queueWorker: WorkerProcess;
  fitQueue: FitQueue;
  closeGuard: CloseGuard;
  emit: Emit;
}

/** One call from the page, which can follow its progress and cancel it. */
export interface Request extends Required<JobOptions> {
  id: string;
}

/** The handlers of one section of the IPC table. */
export type Handlers<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends Call<infer Input, infer Result>
    ? (input: z.output<Input>, request: Request) => Result | Promise<Result>
    : never;
};
