import type { Bridge, Delivery, Unpacked } from '#shared/contract/ipc/call';
import { CHANNELS } from '#shared/contract/ipc/channels';
import type { CallInput, CallName, CallResult, Events } from '#shared/contract/ipc/table';

declare const voxkin: Bridge<File>;

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (stage: string, fraction: number) => void;
  onPart?: (part: never) => void;
}

interface Slot {
  promise: Promise<unknown>;
  resolve(content: unknown): void;
  reject(error: Error): void;
}

const events = new EventTarget();
const requests = new Map<string, CallOptions>();
/** A parcel and the reply that names it come by different ways, so either may be first. */
const parcels = new Map<string, Slot>();

function slotFor(parcelId: string): Slot {
  let slot = parcels.get(parcelId);
  if (!slot) {
    let settle!: Omit<Slot, 'promise'>;
    const promise = new Promise((resolve, reject) => (settle = { resolve, reject }));
    parcels.set(parcelId, (slot = { promise, ...settle }));
  }
  return slot;
}

/** Returns a function that stops listening, as `$effect` wants. */
export function on<Name extends keyof Events>(name: Name, listener: (detail: Events[Name]) => void) {
  const handle = (event: Event) => listener((event as CustomEvent<Events[Name]>).detail);
  events.addEventListener(name, handle);
  return () => events.removeEventListener(name, handle);
}

export const isCancellation = (error: unknown) => error instanceof Error && error.name === 'AbortError';

/** Asks the main process. `input` must be plain data: pass reactive state through `$state.snapshot`. */
export async function call<Name extends CallName>(
  name: Name,
  input: CallInput<Name>,
  options: CallOptions = {},
): Promise<Unpacked<CallResult<Name>>> {
  options.signal?.throwIfAborted();
  const requestId = crypto.randomUUID();
  const cancel = () => voxkin.cancel(requestId);
  requests.set(requestId, options);
  options.signal?.addEventListener('abort', cancel);
  try {
    const reply = await voxkin.call(name, requestId, input);
    if ('error' in reply)
      throw new DOMException(reply.error, reply.cancelled ? 'AbortError' : 'OperationError');
    const parcelId = (reply.value as { parcelId?: string } | null)?.parcelId;
    const value = parcelId ? slotFor(parcelId).promise.finally(() => parcels.delete(parcelId)) : reply.value;
    return (await value) as Unpacked<CallResult<Name>>;
  } finally {
    options.signal?.removeEventListener('abort', cancel);
    requests.delete(requestId);
  }
}

export const grantDropped = (files: FileList) => voxkin.grantDropped([...files]);

voxkin.listen((name, detail) => events.dispatchEvent(new CustomEvent(name, { detail })));
on('progress', ({ requestId, stage, fraction }) => requests.get(requestId)?.onProgress?.(stage, fraction));
on('worker-lost', (message) => parcels.forEach((slot) => slot.reject(new Error(message))));

addEventListener('message', ({ data, ports: [port], source }) => {
  if (source !== window || data !== CHANNELS.port) return;
  port.onmessage = ({ data: delivery }: MessageEvent<Delivery>) => {
    if ('parcelId' in delivery) slotFor(delivery.parcelId).resolve(delivery.content);
    else requests.get(delivery.requestId)?.onPart?.(delivery.part as never);
  };
});
