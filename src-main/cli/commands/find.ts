import type { Command } from 'commander';
import { studyQuerySchema } from '#shared/contract/pacs';
import { InputError } from '#shared/contract/problem';
import { formatTable } from '#shared/text/tables';
import { findSeries, findStudies } from '#main/operations/archive';
import type { Peer } from '#main/pacs/peer';
import { addPeerOptions, ADDRESS_HELP, peerOf, type PeerFlags } from '../pacs-options';
import { printable, tell } from '../terminal';

type Flags = PeerFlags &
  Partial<Record<'patientName' | 'patientId' | 'accession' | 'since' | 'until' | 'study', string>>;

async function studyRows(peer: Peer, { patientName, patientId, accession, since, until }: Flags) {
  const query = studyQuerySchema.safeParse({
    patientName,
    patientId,
    accessionNumber: accession,
    from: since,
    to: until,
  });
  if (!query.success) throw new InputError(query.error.issues[0].message);
  const { studies, truncated } = await findStudies(peer, query.data);
  if (truncated) tell(`Only ${studies.length} of the matching studies are listed. Narrow the search.`);
  return [
    ['patient', 'patient_id', 'date', 'description', 'accession', 'modalities', 'study_uid'],
    ...studies.map(({ patient, date, description, accessionNumber, modalities, uid }) => [
      patient.name,
      patient.id,
      date,
      description,
      accessionNumber,
      modalities.join(' '),
      uid,
    ]),
  ];
}

async function seriesRows(peer: Peer, studyUid: string) {
  const { series, truncated } = await findSeries(peer, studyUid);
  if (truncated) tell(`The archive lists only ${series.length} of the study's series.`);
  return [
    ['number', 'modality', 'description', 'instances', 'series_uid'],
    ...series.map(({ number, modality, description, instanceCount, uid }) => [
      number,
      modality,
      description,
      instanceCount,
      uid,
    ]),
  ];
}

export function define(command: Command): void {
  command
    .description("list an archive's studies, or the series of one, as TSV")
    .argument('<archive>', ADDRESS_HELP)
    .option('--patient-name <name>', 'its start, as Family^Given')
    .option('--patient-id <id>')
    .option('--accession <number>')
    .option('--since <date>', 'as 2026-12-31')
    .option('--until <date>')
    .option('--study <uid>', 'list the series of this study');
  addPeerOptions(command).action(async (address: string, flags: Flags) => {
    const peer = await peerOf(address, flags);
    const rows = await (flags.study ? seriesRows(peer, flags.study) : studyRows(peer, flags));
    process.stdout.write(printable(formatTable(rows)));
  });
}
