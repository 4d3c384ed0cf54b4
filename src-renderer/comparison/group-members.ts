import { entityOf } from '#shared/comparison/fitted-result';
import type { SeriesSummary } from '#shared/contract/ipc/records';
import { call } from '../ipc';
import { formatScanDate, patientName } from '../ui/format';
import { inOrderTaken } from './scan-order';

export interface Member {
  analysisId: string;
  participant: string;
  title: string;
}

/** A patient goes by their ID. Files that were imported without one go by the subject in their name. */
function identityOf({ patient, patientKey }: SeriesSummary): { key: string; label: string } {
  const subject = !patient.id && entityOf(patient.name, 'sub');
  if (subject) return { key: subject, label: `sub-${subject}` };
  return { key: patientKey, label: patient.id || patientName(patient) };
}

/** Each scan's newest result, with a name for its participant that no other has, and the methods among them. */
export async function membersOf(
  series: readonly SeriesSummary[],
): Promise<{ members: Member[]; methodIds: string[] }> {
  const members: Member[] = [];
  const methodIds = new Set<string>();
  const labels: string[] = [];
  for (const scans of Map.groupBy(inOrderTaken(series), (scan) => identityOf(scan).key).values()) {
    const { label } = identityOf(scans[0]);
    labels.push(label);
    const namesakes = labels.filter((other) => other === label).length;
    const participant = namesakes > 1 ? `${label} (${namesakes})` : label;
    for (const scan of scans) {
      const [newest] = await call('results.list', { seriesId: scan.id });
      const title =
        scans.length > 1
          ? [participant, scan.description, formatScanDate(scan)].filter(Boolean).join(' · ')
          : participant;
      members.push({ analysisId: newest.id, participant, title });
      for (const id of newest.protocol.methods) methodIds.add(id);
    }
  }
  return { members, methodIds: [...methodIds] };
}
