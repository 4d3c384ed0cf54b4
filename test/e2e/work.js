// The app's own calls for each kind of work, without the clicks. `window` is what `launch` returns.
import { setTimeout } from 'node:timers/promises';
import { REFERENCE_REGIONS } from '#shared/simulation/phantom/tissues';

export async function ask(window, name, input) {
  const reply = await window.call(name, input);
  if ('error' in reply) throw new Error(`${name}: ${reply.error}`);
  return reply.value;
}

export async function grant(window, path) {
  await window.chooses(path);
  return (await ask(window, 'files.choose', { kind: 'images', title: '' }))[0].token;
}

/** Reviews a file, and gives the function that imports it. */
export async function reviewed(window, path, patient = { name: 'Phantom^Müller', id: 'PHANTOM-1' }) {
  const [{ id: candidateId }] = (await ask(window, 'import.scan', { tokens: [await grant(window, path)] }))
    .candidates;
  await ask(window, 'import.inspect', { candidateId });
  return () =>
    ask(window, 'import.accept', { candidateId, kind: 'dynamic', patient, corrections: {}, besideId: null });
}

/** Saves regions, all in one colour. */
export const saveRegions = (window, seriesId, regions, colour) =>
  ask(window, 'regions.save', {
    seriesId,
    order: regions.map(({ id }) => id),
    changed: regions.map((region) => ({ ...region, colour, hidden: false })),
  });

/** Through the queue, so the scan must not be open. Gives the result. */
export async function applyProtocol(window, seriesId, protocol) {
  await ask(window, 'fitQueue.add', { seriesIds: [seriesId], protocolName: 'Test', protocol });
  for (;;) {
    const { failure, result } = (await ask(window, 'fitQueue.list')).find((fit) => fit.seriesId === seriesId);
    if (failure) throw new Error(failure.message);
    if (result) return ask(window, 'results.read', { analysisId: result.id });
    await setTimeout(100);
  }
}

export const fitSeries = (window, seriesId, settings = {}) =>
  ask(window, 'analysis.fit', {
    seriesId,
    protocol: { reference: REFERENCE_REGIONS, ...settings },
    live: false,
    firstSlices: [],
    preview: { methodId: '', measureId: '' },
  });

export const exportOrder = (seriesId, analysisId, form) => ({
  seriesId,
  identity: { name: 'Phantom^Müller', id: 'PHANTOM-1' },
  map: {
    key: { analysisId, methodId: 'mtls1-sc', measureId: 'DVR' },
    form,
    display: { colourMap: 'turbo', range: [0, 3], threshold: null, opacity: 1, window: [0, 1] },
    base: { frameIndices: [30] },
  },
});
