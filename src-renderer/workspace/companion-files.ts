import type { Grant } from '#shared/contract/ipc/call';
import { companionKind } from '#shared/contract/ipc/import';
import type { Session } from './session.svelte';

/** True for label images and blood tables with their sidecars. With a scan among them, they are that scan's. */
export const areCompanions = (grants: Grant[]) =>
  grants.some(({ name }) => companionKind(name)) &&
  grants.every(({ name }) => companionKind(name) || /\.(json|tsv)$/i.test(name));

export async function addCompanions(session: Session, grants: Grant[]): Promise<void> {
  const ofKind = (kind: string) => grants.filter(({ name }) => companionKind(name) === kind);
  for (const grant of ofKind('labels')) await session.importLabels(grant);
  if (ofKind('blood').length) await session.attach('blood', ofKind('blood'));
}
