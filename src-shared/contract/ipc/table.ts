import type { z } from 'zod';
import { analysisCalls } from './analysis';
import { comparisonCalls } from './comparison';
import { fitQueueCalls, type QueuedFit } from './fit-queue';
import { importCalls } from './import';
import { libraryCalls } from './library';
import { outputCalls } from './outputs';
import { pacsCalls, type Send } from './pacs';
import { registrationCalls } from './registration';
import { reportCalls } from './reports';
import { siteReferenceCalls } from './site-references';

/** Everything that the page can ask for. The main process checks each request against its row. */
export const CALLS = {
  ...libraryCalls,
  ...importCalls,
  ...analysisCalls,
  ...fitQueueCalls,
  ...registrationCalls,
  ...siteReferenceCalls,
  ...outputCalls,
  ...reportCalls,
  ...comparisonCalls,
  ...pacsCalls,
};

export type CallName = keyof typeof CALLS;
export type CallInput<Name extends CallName> = z.input<(typeof CALLS)[Name]['input']>;
export type CallResult<Name extends CallName> = Required<(typeof CALLS)[Name]>['result'];

export type MenuCommand =
  | 'import-files'
  | 'import-folder'
  | 'open-demo'
  | 'show-library'
  | 'back-up'
  | 'restore'
  | 'bin'
  | 'fit-queue'
  | 'undo'
  | 'redo'
  | 'fit'
  | 'save-maps'
  | 'save-picture'
  | 'save-report'
  | 'reset-view'
  | 'simulations'
  | 'keys'
  | 'retrieve'
  | 'destinations'
  | 'inbox'
  | 'send-queue';

/** What the main process tells the page unasked. */
export interface Events {
  menu: MenuCommand;
  sends: Send[];
  'fit-queue': QueuedFit[];
  /** Of the queued fit that is running. */
  'fit-queue-progress': QueuedFit['progress'];
  /** The receiver's state, or what it has received, has changed. */
  inbox: null;
  /** A result was added, kept, signed, exported, deleted or put back. */
  results: null;
  progress: { requestId: string; stage: string; fraction: number };
  /** The worker has stopped, so parcels that have not come never will. */
  'worker-lost': string;
}

export type Emit = <Name extends keyof Events>(name: Name, detail: Events[Name]) => void;
