import type { Outgoing } from '#shared/contract/pacs';
import { InputError } from '#shared/contract/problem';
import type { Patient } from '#shared/contract/study';
import { listFiles } from '#main/formats/dicom/collect';
import { damaged, readDicomFile } from '#main/formats/dicom/part10';

/** The DICOM instances under some paths, and whose they are. Other files, and a DICOMDIR, are passed over. */
export async function listOutgoing(paths: readonly string[]) {
  const instances: Outgoing[] = [];
  const patients = new Map<string, Patient>();
  for (const path of await listFiles(paths)) {
    const file = readDicomFile(path);
    if (!file || file.attributes.code('MediaStorageSOPClassUID') === '1.2.840.10008.1.3.10') continue;
    const [sopClassUid, sopInstanceUid] = [
      file.attributes.code('SOPClassUID'),
      file.attributes.code('SOPInstanceUID'),
    ];
    if (!sopClassUid || !sopInstanceUid) throw damaged(path);
    instances.push({ path, sopClassUid, sopInstanceUid, syntax: file.syntax });
    const patient = file.attributes.patient();
    patients.set(`${patient.id}\n${patient.name}`, patient);
  }
  if (!instances.length) throw new InputError(`${paths[0]} holds no DICOM files.`);
  return { instances, patients: [...patients.values()] };
}
