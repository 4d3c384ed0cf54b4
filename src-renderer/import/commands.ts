import type { Grant } from '#shared/contract/ipc/call';
import { call } from '../ipc';
import { navigation } from '../navigation.svelte';
import { dialogs } from '../ui/dialogs.svelte';
import { chooseThen } from '../ui/drop';
import { runWithProgress } from '../ui/run-with-progress';
import ImportDialog from './ImportDialog.svelte';
import type { Host } from './series-import.svelte';

export function showImport(grants: Grant[], host: Host | null = null): void {
  dialogs.open(ImportDialog, { grants, host });
}

export const importFiles = () => chooseThen('images', 'Choose a scan', showImport);
export const importFolder = () => chooseThen('folder', 'Choose a folder of scans', showImport);

export const addAnatomy = (host: Host, kind: 'images' | 'folder') =>
  chooseThen(kind, 'Choose an MR or CT of this patient', (grants) => showImport(grants, host));

export async function openDemo(): Promise<void> {
  const seriesId = await runWithProgress(
    'Making the demo study',
    (options) => call('import.demo', {}, options),
    { takesOver: true },
  );
  if (seriesId) await navigation.open(seriesId);
}
