import type { Corrections } from '#shared/contract/acquisition';
import type { Grant } from '#shared/contract/ipc/call';
import { namesOtherPatient, type Candidate, type Inspection } from '#shared/contract/ipc/import';
import type { SeriesSummary } from '#shared/contract/ipc/records';
import { call } from '../ipc';
import { filters } from '../library/filters.svelte';
import { navigation } from '../navigation.svelte';
import { patientName } from '../ui/format';
import { Job } from '../ui/job.svelte';
import { isUsable } from './AcquisitionReview.svelte';
import { BulkImport, type Outcome } from './bulk-import.svelte';
import { areSeveralStudies, isReadable, kindOf, mayBeAnatomy } from './candidates';

/** The open scan, which anatomy joins. */
export interface Host {
  series: SeriesSummary;
  /** Whether anatomy is all that the user has asked for. */
  anatomyOnly: boolean;
  show(anatomyId: string): void;
}

/** The series that were found in some files, the one that is being reviewed, and what the user has said of it. */
export class SeriesImport {
  readonly job = new Job();
  candidates = $state.raw<Candidate[] | null>(null);
  unreadableCount = $state(0);
  strayFiles = $state.raw<string[]>([]);
  chosen = $state.raw<Candidate | null>(null);
  inspection = $state.raw<Inspection | null>(null);
  corrections = $state.raw<Corrections>({});
  typed = $state({ name: '', id: '' });
  anatomyIds = $state<string[]>([]);
  companionTokens = $state<string[]>([]);
  /** The user's word on a single image whose file does not say what it is. */
  isStatedPet = $state(false);

  /** Set while many series are imported at once. `chosen` is then the one that the user has stepped aside to review. */
  bulk = $state.raw<BulkImport | null>(null);
  /** The series that `chosen` is made of: more than one where runs were joined. */
  private parts: Candidate[] = [];

  constructor(
    private readonly host: Host | null,
    private readonly close: () => void,
  ) {}

  private readonly isPet = $derived(!!this.chosen && (this.isStatedPet || kindOf(this.chosen) === 'dynamic'));
  readonly beside = $derived.by(() => {
    const { host, bulk, chosen, isPet } = this;
    return host && !bulk && (host.anatomyOnly || (chosen && !isPet)) ? host.series : null;
  });
  readonly kind = $derived(this.isPet && !this.beside ? 'dynamic' : 'anatomy');
  readonly joins = $derived(this.beside ? null : (this.inspection?.joins ?? null));
  readonly foreign = $derived(
    !!this.beside && !!this.chosen && namesOtherPatient(this.chosen.patient, this.beside.patient),
  );

  private isOthers({ patient }: SeriesSummary): boolean {
    return namesOtherPatient(this.chosen?.patient ?? null, patient);
  }

  /** As when the scanner has corrected a wrong name, which leaves the series' UID as it was. */
  readonly misfiled = $derived(this.inspection?.known.find((copy) => this.isOthers(copy)));
  readonly known = $derived(
    this.inspection?.known.find(
      (copy) =>
        !this.isOthers(copy) &&
        copy.kind === this.kind &&
        copy.patientKey === ((this.beside ?? this.joins)?.patientKey ?? copy.patientKey),
    ),
  );
  readonly ready = $derived.by(() => {
    const { inspection, foreign, kind, corrections } = this;
    return !!inspection && !foreign && (kind === 'anatomy' || isUsable(inspection.header, corrections));
  });

  /** They have the same identity, or like the chosen one none: then only the user can say that they are one person's. */
  private readonly related = $derived.by(() => {
    const { candidates, kind, chosen, bulk } = this;
    return (candidates ?? []).filter(
      (other) =>
        kind === 'dynamic' &&
        other !== chosen &&
        isReadable(other) &&
        (other.owner.key === chosen?.owner.key ||
          (!bulk && JSON.stringify(other.patient) === JSON.stringify(chosen?.patient))),
    );
  });
  readonly anatomies = $derived(this.bulk ? [] : this.related.filter(mayBeAnatomy));
  readonly laterRuns = $derived(
    this.related.filter(
      (other) =>
        kindOf(other) === 'dynamic' &&
        this.chosen!.frameCount > 1 &&
        other.frameCount > 1 &&
        String(other.size) === String(this.chosen?.size),
    ),
  );

  async scan(grants: Grant[]): Promise<void> {
    const { job, host } = this;
    const tokens = grants.map(({ token }) => token);
    const found = await job.run('Looking for series', (options) => call('import.scan', { tokens }, options));
    if (!found) {
      if (!job.error) this.close();
      return;
    }
    const { candidates } = found;
    this.candidates = candidates;
    this.unreadableCount = found.unreadableCount;
    this.strayFiles = found.strayFiles;
    if (!host?.anatomyOnly && areSeveralStudies(candidates)) return this.importMany();
    const wanted = candidates.filter((candidate) => (kindOf(candidate) === 'dynamic') === !host?.anatomyOnly);
    // A dynamic scan often comes with a static sum of itself.
    const dynamic = host?.anatomyOnly ? [] : wanted.filter(({ frameCount }) => frameCount > 1);
    const likely = dynamic.length ? dynamic : wanted;
    if (candidates.length === 1 || likely.length === 1) await this.choose(likely[0] ?? candidates[0]);
  }

  importMany(): void {
    this.job.cancel();
    this.bulk ??= new BulkImport(this.candidates!);
    this.chosen = null;
  }

  async choose(candidate: Candidate): Promise<void> {
    this.chosen = candidate;
    this.parts = [candidate];
    this.inspection = null;
    this.isStatedPet = false;
    this.corrections = {};
    this.anatomyIds = [];
    this.typed = { name: '', id: '' };
    this.job.cancel();
    if (!isReadable(candidate)) return;
    const read = await this.inspect('Reading the series', candidate.id);
    if (!read) return;
    this.inspection = read;
    this.typed.name = this.bulk ? candidate.owner.name : read.header.name;
    this.companionTokens = read.companions.map(({ token }) => token);
  }

  async join(first: Candidate, second: Candidate, stated: Corrections): Promise<void> {
    const corrections = { ...this.corrections, ...stated };
    const typed = { ...this.typed };
    const parts = [...this.parts, second];
    const id = await call('import.join', { firstId: first.id, secondId: second.id, corrections });
    // A pair that cannot be joined leaves the first run as it was, with the cause in view.
    if (!(await this.inspect('Joining the runs', id))) return;
    const joined = {
      ...first,
      id,
      description: `${first.description} + ${second.description}`,
      frameCount: first.frameCount + second.frameCount,
    };
    this.candidates = this.candidates!.toSpliced(this.candidates!.indexOf(first), 0, joined);
    await this.choose(joined);
    if (this.chosen !== joined) return;
    this.corrections = corrections;
    this.typed = typed;
    this.parts = parts;
  }

  async separate({ id }: Candidate): Promise<void> {
    const { corrections } = this;
    const all = await call('import.separate', { candidateId: id });
    const owners = Object.fromEntries(all.map((candidate) => [candidate.id, candidate.owner]));
    this.candidates = this.candidates!.map((candidate) => ({
      ...candidate,
      owner: owners[candidate.id],
    }));
    const apart = this.candidates.find((candidate) => candidate.id === id)!;
    await this.choose(apart);
    if (this.chosen === apart) this.corrections = corrections;
  }

  useCopy({ id, patient, description }: SeriesSummary): Promise<void> {
    return this.finish(id, { state: 'known', text: `For ${patientName(patient)}, as “${description}”.` });
  }

  async accept(): Promise<void> {
    const { bulk, kind, chosen, typed } = this;
    const ticked = this.anatomies.filter(({ id }) => this.anatomyIds.includes(id));
    const withAnatomies = bulk && kind === 'dynamic' ? bulk.anatomiesOf(chosen!) : ticked;
    const order = {
      candidateId: chosen!.id,
      kind,
      patient: { name: typed.name.trim(), id: typed.id.trim() },
      corrections: this.corrections,
      besideId: this.beside?.id ?? null,
      anatomyIds: withAnatomies.map(({ id }) => id).filter((id) => id !== chosen!.id),
      isOpenedNext: !bulk,
      companionTokens: kind === 'dynamic' ? [...this.companionTokens] : [],
    } as const;
    const seriesId = await this.job.run('Importing', (options) => call('import.accept', order, options));
    if (!seriesId) return navigation.refresh();
    filters.clear();
    await this.finish(seriesId, { state: 'imported', text: '' }, withAnatomies);
  }

  cancel(): void {
    this.job.cancel();
    this.bulk?.job.cancel();
  }

  private inspect(stage: string, candidateId: string) {
    return this.job.run(stage, (options) => call('import.inspect', { candidateId }, options));
  }

  private async finish(seriesId: string, outcome: Outcome, withAnatomies: Candidate[] = []): Promise<void> {
    if (this.bulk) {
      this.bulk.note([...this.parts, ...withAnatomies], outcome);
      this.importMany();
      return navigation.refresh();
    }
    const { kind } = this;
    this.close();
    if (kind === 'dynamic') return navigation.open(seriesId);
    await navigation.refresh();
    this.host?.show(seriesId);
  }
}
