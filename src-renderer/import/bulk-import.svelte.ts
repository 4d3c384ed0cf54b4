import { companionKind, namesOtherPatient, type Candidate } from '#shared/contract/ipc/import';
import { call, type CallOptions } from '../ipc';
import { filters } from '../library/filters.svelte';
import { navigation } from '../navigation.svelte';
import { Job } from '../ui/job.svelte';
import { messageOf } from '../ui/notices.svelte';
import { inWords } from '../ui/remedy-controls';
import { causesToSetAside, faultsOf, isPet, kindOf, whyLeftOut } from './candidates';

export type Outcome =
  | { state: 'imported' | 'known'; seriesId: string; text: string }
  | { state: 'aside' | 'left-out'; text: string };

export class Entry {
  isTicked = $state(false);
  outcome = $state.raw<Outcome | null>(null);

  constructor(readonly candidate: Candidate) {}

  /** Its id in the library, once it is there. */
  get seriesId(): string | undefined {
    return this.outcome && 'seriesId' in this.outcome ? this.outcome.seriesId : undefined;
  }
}

/** Imports the series of many patients, one after another. Each is whole in the library before the next begins. */
export class BulkImport {
  readonly job = new Job();
  /** A list for each patient, PET first. */
  readonly patients: Entry[][];
  readonly entries: Entry[];
  current = $state.raw<Entry | null>(null);

  constructor(candidates: readonly Candidate[]) {
    // A label image comes with its scan.
    const listed = candidates.filter(({ patient, description }) => patient || !companionKind(description));
    const petFirst = listed.toSorted((a, b) => Number(isPet(b)) - Number(isPet(a)));
    this.patients = [...Map.groupBy(petFirst, ({ owner }) => owner.key).values()].map((own) =>
      own.map((candidate) => this.entryOf(candidate, own)),
    );
    this.entries = this.patients.flat();
  }

  get ticked(): Entry[] {
    return this.entries.filter(({ isTicked }) => isTicked);
  }

  inState(state: Outcome['state']): Entry[] {
    return this.entries.filter(({ outcome }) => outcome?.state === state);
  }

  /** A series of the same person that is in the library, by which files that name nobody stay together. */
  samePatientAs({ owner }: Candidate): string | null {
    return (
      this.entries.find(({ candidate, seriesId }) => seriesId && candidate.owner.key === owner.key)
        ?.seriesId ?? null
    );
  }

  /** For series that the user has reviewed, and imported as one scan. */
  noteImported(candidates: readonly Candidate[], seriesId: string): void {
    for (const entry of this.entries.filter(({ candidate }) => candidates.includes(candidate))) {
      entry.outcome = { state: 'imported', seriesId, text: '' };
      entry.isTicked = false;
    }
  }

  async run(): Promise<void> {
    const { ticked } = this;
    filters.clear();
    await this.job.run('Importing', async ({ signal, onProgress }) => {
      for (const own of this.patients) {
        const due = own.filter((entry) => ticked.includes(entry));
        try {
          for (const entry of due) {
            const done = ticked.indexOf(entry);
            const report = () =>
              onProgress?.(`Importing ${done + 1} of ${ticked.length}`, done / ticked.length);
            report();
            await this.importOne(entry, { signal });
          }
        } finally {
          // Only now, so that a fit finds the patient's MR image.
          const seriesIds = due.flatMap(({ outcome }) =>
            outcome?.state === 'imported' ? [outcome.seriesId] : [],
          );
          if (seriesIds.length) await call('fitQueue.addImported', { seriesIds });
        }
      }
    });
    await navigation.refresh();
  }

  private entryOf(candidate: Candidate, own: readonly Candidate[]): Entry {
    const entry = new Entry(candidate);
    const faults = faultsOf(candidate);
    const reason = whyLeftOut(candidate, own, navigation.library ?? []);
    if (faults.length) entry.outcome = { state: 'aside', text: faults.map(inWords).join(' ') };
    else if (reason) entry.outcome = { state: 'left-out', text: reason };
    else entry.isTicked = true;
    return entry;
  }

  /** One series' fault does not stop the rest. A cancelled one stays ticked. */
  private async importOne(entry: Entry, options: CallOptions & { signal: AbortSignal }): Promise<void> {
    this.current = entry;
    try {
      entry.outcome = await this.outcomeOf(entry.candidate, options);
    } catch (error) {
      options.signal.throwIfAborted();
      entry.outcome = { state: 'aside', text: messageOf(error) };
    } finally {
      if (this.current === entry) this.current = null;
    }
    entry.isTicked = false;
    options.signal.throwIfAborted();
  }

  private async outcomeOf(candidate: Candidate, options: CallOptions): Promise<Outcome> {
    const kind = kindOf(candidate);
    const inspection = await call('import.inspect', { candidateId: candidate.id }, options);
    const copies = inspection.known.filter(({ patient }) => !namesOtherPatient(candidate.patient, patient));
    const known = copies.find((copy) => copy.kind === kind) ?? copies.at(0);
    if (known) return { state: 'known', seriesId: known.id, text: '' };
    // As when the scanner has corrected a wrong name, which leaves the series' UID as it was.
    if (inspection.known.length)
      return {
        state: 'aside',
        text: 'The library holds this series under another name, ID or date of birth.',
      };
    const causes = kind === 'dynamic' ? causesToSetAside(inspection) : [];
    if (causes.length) return { state: 'aside', text: causes.map(inWords).join(' ') };

    const companions = kind === 'dynamic' ? inspection.companions : [];
    const order = {
      candidateId: candidate.id,
      kind,
      patient: { name: candidate.owner.name, id: '' },
      corrections: {},
      besideId: null,
      samePatientAs: this.samePatientAs(candidate),
      companionTokens: companions.map(({ token }) => token),
    } as const;
    const seriesId = await call('import.accept', order, options);
    const warnings = inspection.header.problems.filter(({ severity }) => severity === 'warning').map(inWords);
    const withFiles = companions.length ? [`With ${companions.map(({ name }) => name).join(', ')}.`] : [];
    return { state: 'imported', seriesId, text: [...withFiles, ...warnings].join(' ') };
  }
}
