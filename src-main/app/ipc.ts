import { ipcMain, type IpcMainEvent, type IpcMainInvokeEvent, type WebContents } from 'electron';
import { z } from 'zod';
import { problemOf } from '#main/formats/files/error-message';
import type { Reply } from '#shared/contract/ipc/call';
import { CHANNELS } from '#shared/contract/ipc/channels';
import { CALLS, type CallName } from '#shared/contract/ipc/table';
import { InputError } from '#shared/contract/problem';
import type { Context, Handlers, Request } from './context';
import { analysisHandlers } from './handlers/analysis';
import { comparisonHandlers } from './handlers/comparison';
import { fitQueueHandlers } from './handlers/fit-queue';
import { importHandlers } from './handlers/import';
import { libraryHandlers } from './handlers/library';
import { outputHandlers } from './handlers/outputs';
import { pacsHandlers } from './handlers/pacs';
import { registrationHandlers } from './handlers/registration';
import { reportHandlers } from './handlers/reports';
import { siteReferenceHandlers } from './handlers/site-references';
import { logFault } from './log';
import { PAGE_URL } from './window';

const PROGRESS_INTERVAL_MS = 50;

const allHandlers = (context: Context): Handlers<typeof CALLS> => ({
  ...libraryHandlers(context),
  ...importHandlers(context),
  ...analysisHandlers(context),
  ...fitQueueHandlers(context),
  ...registrationHandlers(context),
  ...siteReferenceHandlers(context),
  ...outputHandlers(context),
  ...reportHandlers(context),
  ...comparisonHandlers(context),
  ...pacsHandlers(context),
});

function progressReporter({ emit }: Context, requestId: string): Request['onProgress'] {
  let last = { stage: '', atMs: 0 };
  return (stage, fraction) => {
    if (stage === last.stage && performance.now() - last.atMs < PROGRESS_INTERVAL_MS) return;
    last = { stage, atMs: performance.now() };
    emit('progress', { requestId, stage, fraction });
  };
}

/** Answers the page's calls. Each is checked for its sender, and against its row of the table. */
export function serveCalls(page: WebContents, context: Context): void {
  const handlers = allHandlers(context);
  const running = new Map<string, AbortController>();
  const fromPage = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent) =>
    senderFrame === page.mainFrame && senderFrame.url === PAGE_URL;

  ipcMain.handle(CHANNELS.call, async (event, name: CallName, id: string, input: unknown): Promise<Reply> => {
    const row = fromPage(event) && typeof id === 'string' && Object.hasOwn(CALLS, name) && CALLS[name];
    if (!row) return { error: 'The request was refused.', code: 'refused', cancelled: false };
    const controller = new AbortController();
    running.set(id, controller);
    try {
      const parsed = row.input.safeParse(input);
      if (!parsed.success) throw new InputError(`The request was refused: ${z.prettifyError(parsed.error)}`);
      const handler = handlers[name] as (input: unknown, request: Request) => unknown;
      const request = { id, signal: controller.signal, onProgress: progressReporter(context, id) };
      return { value: await context.closeGuard.during(name, () => handler(parsed.data, request)) };
    } catch (error) {
      const cancelled = controller.signal.aborted || (error as Error)?.name === 'AbortError';
      if (!cancelled) logFault(name, error);
      const { message, code, remedy } = problemOf(error);
      return { error: message, code, remedy, cancelled };
    } finally {
      running.delete(id);
    }
  });

  ipcMain.on(CHANNELS.cancel, (event, id: string) => fromPage(event) && running.get(id)?.abort());
  page.on('did-start-loading', () => running.forEach((controller) => controller.abort()));

  ipcMain.handle(CHANNELS.dropped, (event, paths: unknown) =>
    (fromPage(event) ? z.array(z.string()).parse(paths) : []).map((path) => context.files.grant(path)),
  );
}
