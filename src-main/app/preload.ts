import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Bridge } from '#shared/contract/ipc/call';
import { CHANNELS } from '#shared/contract/ipc/channels';

const bridge: Bridge<File> = {
  call: (name, requestId, input) => ipcRenderer.invoke(CHANNELS.call, name, requestId, input),
  cancel: (requestId) => ipcRenderer.send(CHANNELS.cancel, requestId),
  listen: (listener) => void ipcRenderer.on(CHANNELS.event, (_event, name, detail) => listener(name, detail)),
  // Only a file that the user dropped has a path: one that the page makes up has none.
  grantDropped: (files) =>
    ipcRenderer.invoke(CHANNELS.dropped, files.map((file) => webUtils.getPathForFile(file)).filter(Boolean)),
};

contextBridge.exposeInMainWorld('voxkin', bridge);

// A port cannot cross the bridge, but it can be posted.
ipcRenderer.on(CHANNELS.port, ({ ports }) => postMessage(CHANNELS.port, { transfer: ports }));
