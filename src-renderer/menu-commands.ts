import type { MenuCommand } from '#shared/contract/ipc/table';
import { on } from './ipc';

export type Commands = Partial<Record<MenuCommand, () => unknown>>;

export const isDialogOpen = () => !!document.querySelector('dialog[open]');

/** Runs commands of the native menu for as long as the `$effect` that calls it lives. A dialog holds them back. */
export const onMenu = (commands: Commands) =>
  on('menu', (command) => isDialogOpen() || void commands[command]?.());
