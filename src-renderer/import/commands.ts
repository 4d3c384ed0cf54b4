import type { Grant } from '#shared/contract/ipc/call';
import type { SeriesSummary } from '#shared/contract/ipc/records';
import { call } from '../ipc';
import { navigation } from '../navigation.svelte';
import { dialogs } from '../ui/dialogs.svelte';
import { chooseThen } from '../ui/drop';
import { runWithProgress } from '../ui/run-with-progress';
import ImportDialog from './ImportDialog.svelte';

export function showImport(grants: Grant[], beside: SeriesSummary | null = null): void {
  dialogs.open(ImportDialog, { grants, beside });
}

export const importFiles = () => chooseThen('images', 'Choose a scan', showImport);
export const importFolder = () => chooseThen('folder', 'Choose a folder of scans', showImport);

export const addAnatomy = (beside: SeriesSummary, kind: 'images' | 'folder') =>
  chooseThen(kind, 'Choose an MR or CT of this patient', (grants) => showImport(grants, beside));

export async function openDemo(): Promise<void> {
  const seriesId = await runWithProgress('Making the demo study', (options) =>
    call('import.demo', {}, options),
  );
  if (seriesId) await navigation.open(seriesId);
}
