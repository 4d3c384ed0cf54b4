import { basename, dirname, sep } from 'node:path';
import type { Candidate } from '#shared/contract/ipc/import';
import type { Patient } from '#shared/contract/scan';

type Owner = Candidate['owner'];

/** The library goes by the same three, so an MR image under another spelling is not taken for this patient's. */
export const namedOwner = ({ name, id, birthDate }: Patient): Owner => ({
  key: JSON.stringify([name, id, birthDate]),
  name,
});

/** Of a file that names nobody. Files are one person's only if they have one BIDS subject within one dataset. */
export function ownerByName(path: string): Owner {
  const name = basename(path);
  const subject = /^sub-[a-z\d]+(?=[_.])/i.exec(name)?.[0];
  if (!subject) return { key: path, name: name.replace(/(_pet)?\.[a-z]+(\.gz)?$/i, '') };
  const folders = dirname(path).split(sep);
  const dataset = folders.includes(subject) ? folders.slice(0, folders.lastIndexOf(subject)) : folders;
  return { key: [...dataset, subject].join(sep), name: subject };
}
