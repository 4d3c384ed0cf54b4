import type { Attachment } from 'svelte/attachments';
import type { Grant } from '#shared/contract/ipc/call';
import type { FileKind } from '#shared/contract/ipc/library';
import { call, grantDropped } from '../ipc';

/** Opens the system's file dialog. `receive` is not called if the user cancels. */
export async function chooseThen(kind: FileKind, title: string, receive: (grants: Grant[]) => unknown) {
  const grants = await call('files.choose', { kind, title });
  if (grants.length) await receive(grants);
}

/** Makes an element take dropped files and folders. It has the attribute `data-dropping` while one is over it. */
export const dropZone =
  (receive: (grants: Grant[]) => unknown): Attachment<HTMLElement> =>
  (element) => {
    const listening = new AbortController();
    const listen = (type: 'dragover' | 'dragleave' | 'drop', handle: (files: FileList) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        event.stopPropagation();
        element.toggleAttribute('data-dropping', type === 'dragover');
        handle(event.dataTransfer.files);
      };
      element.addEventListener(type, listener, { signal: listening.signal });
    };
    listen('dragover', () => {});
    listen('dragleave', () => {});
    listen('drop', async (files) => {
      const grants = await grantDropped(files);
      if (grants.length) await receive(grants);
    });
    return () => listening.abort();
  };
