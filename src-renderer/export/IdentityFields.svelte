<script lang="ts" module>
  import { identitySchema, type Identity } from '#shared/contract/dicom';
  import { formatDate } from '../ui/format';

  const LABELS: Record<keyof Identity, string> = {
    name: 'The name',
    id: 'The patient ID',
    birthDate: 'The date of birth',
    sex: 'The sex',
    studyDate: 'The date of the study',
    accessionNumber: 'The accession number',
    studyInstanceUid: 'The study UID',
  };

  /** An identity as it is typed. */
  export function typedIdentity({
    name = '',
    birthDate = '',
    studyDate = '',
    ...rest
  }: Partial<Record<keyof Identity, string>>) {
    const [family, ...given] = name.split('^');
    const dates = { birthDate: formatDate(birthDate), studyDate: formatDate(studyDate) };
    return {
      id: '',
      sex: '',
      accessionNumber: '',
      studyInstanceUid: '',
      ...rest,
      ...dates,
      family,
      given: given.join('^'),
    };
  }
  type Typed = ReturnType<typeof typedIdentity>;

  export function parseIdentity({ family, given, ...rest }: Typed): Identity {
    const parsed = identitySchema.safeParse({
      ...rest,
      name: `${family.trim()}^${given.trim()}`.replace(/\^$/, ''),
    });
    if (parsed.success) return parsed.data;
    const [{ path, message }] = parsed.error.issues;
    throw new Error(`${LABELS[path[0] as keyof Identity]} ${message}.`);
  }
</script>

<script lang="ts">
  let { typed = $bindable() }: { typed: Typed } = $props();
</script>

<p class="hint">This scan did not come from DICOM. Enter the patient exactly as the archive knows them.</p>
<div>
  <label class="field"><span>Family name</span><input bind:value={typed.family} /></label>
  <label class="field"><span>Given name</span><input bind:value={typed.given} /></label>
  <label class="field"><span>Patient ID</span><input bind:value={typed.id} /></label>
  <label class="field">
    <span>Born</span><input placeholder="YYYY-MM-DD" bind:value={typed.birthDate} />
  </label>
  <label class="field">
    <span>Sex</span>
    <select bind:value={typed.sex}>
      <option value="">Not stated</option>
      <option value="F">Female</option>
      <option value="M">Male</option>
      <option value="O">Other</option>
    </select>
  </label>
  <label class="field">
    <span>Study date</span><input placeholder="YYYY-MM-DD" bind:value={typed.studyDate} />
  </label>
  <label class="field">
    <span>Accession</span><input placeholder="Optional" bind:value={typed.accessionNumber} />
  </label>
  <label class="field">
    <span>Study UID</span><input placeholder="A new study" bind:value={typed.studyInstanceUid} />
  </label>
</div>

<style>
  div {
    --label-width: 6rem;
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: 0.5rem 1.2rem;
  }
</style>
