<script lang="ts">
  import { untrack } from 'svelte';
  import {
    descriptionSchema,
    EXPORT_FORMS,
    FORM_NAMES,
    pseudonymSchema,
    type ExportForm,
  } from '#shared/contract/dicom';
  import type { ExportOrder } from '#shared/contract/ipc/pacs';
  import { STATUS_MAP, type SeriesRecord } from '#shared/contract/ipc/records';
  import type { Problem } from '#shared/contract/problem';
  import { call } from '../ipc';
  import PatientLine from '../library/PatientLine.svelte';
  import { archives } from '../pacs/archives.svelte';
  import ConfirmSend from '../pacs/ConfirmSend.svelte';
  import DestinationPicker from '../pacs/DestinationPicker.svelte';
  import Dialog from '../ui/Dialog.svelte';
  import { dialogs } from '../ui/dialogs.svelte';
  import { formatDate } from '../ui/format';
  import { Job } from '../ui/job.svelte';
  import { messageOf, notify } from '../ui/notices.svelte';
  import Switch from '../ui/Switch.svelte';
  import Warnings from '../ui/Warnings.svelte';
  import IdentityFields, { parseIdentity, typedIdentity } from './IdentityFields.svelte';

  interface Props {
    series: SeriesRecord;
    /** As it is on screen. Null to export the regions. */
    map: Omit<NonNullable<ExportOrder['map']>, 'form'> | null;
    /** The result whose outlines the regions have, if not those of the list. */
    outlinesOf?: string;
    /** What is exported, in words. */
    subject: string;
    /** The series' description, until the user types another. Empty for one with its number. */
    title: string;
    warnings?: Problem[];
    onclose: () => void;
  }
  let { series, map, outlinesOf, subject, title, warnings = [], onclose }: Props = $props();

  const USES: Record<ExportForm, string> = {
    pet: 'Values that any PET viewer reads, and that any archive of PET stores. 16 bits.',
    pmap: 'The exact values, with their unit. Some archives and viewers do not take it.',
    rgb: 'Secondary Capture of every slice as it is shown now. For any viewer, but without values.',
  };

  const job = new Job();
  let form = $state<ExportForm>('pet');
  const { id: seriesId, header, patient, studyDate } = untrack(() => series);
  const origin = header.dicom?.studyInstanceUid ? header.dicom : null;
  let typed = $state(typedIdentity({ ...patient, studyDate }));
  if (!origin)
    void call('dicom.identity', { seriesId }).then((known) => {
      if (known) typed = typedIdentity(known);
    });
  $effect(() => () => job.cancel());

  let isDeidentified = $state(false);
  let pseudonym = $state('');
  let typedDescription = $state<string>();
  const description = $derived(
    isDeidentified ? '' : (typedDescription ?? (form === 'rgb' ? `${title}, colour` : title)),
  );

  function parseText(what: string, schema: typeof descriptionSchema, text: string): string {
    const parsed = schema.safeParse(text);
    if (!parsed.success) throw new Error(`${what} ${parsed.error.issues[0].message}.`);
    return parsed.data;
  }

  const orderNow = (): ExportOrder => ({
    seriesId,
    identity: origin || isDeidentified ? null : parseIdentity(typed),
    pseudonym: isDeidentified ? parseText('The pseudonym', pseudonymSchema, pseudonym) : null,
    description: parseText('The description', descriptionSchema, description),
    map: map && { ...map, form },
    outlinesOf,
  });

  function finish(text: string, remark: string) {
    notify([text, remark].filter(Boolean).join('. '));
    onclose();
  }

  async function save() {
    const saved = await job.run('Writing DICOM', (options) =>
      call('dicom.save', { order: orderNow() }, options),
    );
    if (saved) finish(`Saved in ${saved.folder}`, saved.remark);
  }

  function askToSend() {
    if (!archives.picked) return;
    const { id: destinationId, destination } = archives.picked;
    try {
      const order = orderNow();
      const onconfirm = async () => {
        const queued = await job.run('Writing DICOM', (options) =>
          call('dicom.send', { order, destinationId }, options),
        );
        if (queued) finish(`Queued for ${destination.name}`, queued.remark);
      };
      const what = `${order.description || subject}: ${FORM_NAMES[map ? form : 'seg']}`;
      dialogs.open(ConfirmSend, {
        patient: order.identity ?? header.patient ?? patient,
        pseudonym: order.pseudonym,
        what,
        warnings,
        destination,
        onconfirm,
      });
      job.error = '';
    } catch (error) {
      job.error = messageOf(error);
    }
  }
</script>

<Dialog title="Export as DICOM" widthRem={50} {job} {onclose}>
  <h3>Patient</h3>
  {#if isDeidentified}
    <PatientLine patient={header.patient ?? patient} />
    <p class="hint">A new study, under the pseudonym alone</p>
  {:else if origin}
    <PatientLine patient={header.patient ?? patient} />
    <p class="hint">
      A new series in the scan’s own study:
      {[formatDate(origin.studyDate), origin.studyDescription, origin.accessionNumber]
        .filter(Boolean)
        .join(' · ')}
    </p>
  {:else}
    <IdentityFields bind:typed />
  {/if}
  <Switch
    label="De-identify, for research"
    checked={isDeidentified}
    onchange={(checked) => (isDeidentified = checked)}
  />
  {#if isDeidentified}
    <label class="field">
      <span>Pseudonym</span><input placeholder="A code is made up" maxlength="64" bind:value={pseudonym} />
    </label>
    <p class="hint">Dates, the scan’s UIDs, names of regions, and anatomy outside the map are left out.</p>
  {/if}

  <h3 class="next">Series</h3>
  <p>{subject}</p>
  <label class="field">
    <span>Description</span>
    <input
      maxlength="64"
      placeholder="What it holds, and its series number"
      disabled={isDeidentified}
      bind:value={() => description, (text) => (typedDescription = text)}
    />
  </label>
  <Warnings {warnings} />
  {#if map}
    <div class="forms" role="radiogroup" aria-label="Form">
      <!-- A status map's codes have no colour bar. -->
      {#each EXPORT_FORMS.filter((id) => id !== 'rgb' || map.key.measureId !== STATUS_MAP) as id (id)}
        <label class={{ chosen: form === id }}>
          <span class="row">
            <input type="radio" value={id} aria-label={FORM_NAMES[id]} bind:group={form} />{FORM_NAMES[id]}
          </span>
          <span class="hint">{USES[id]}</span>
        </label>
      {/each}
    </div>
  {:else}
    <p class="hint">One Segmentation object, with each region’s name and colour. Regions may overlap.</p>
  {/if}

  {#snippet footer()}
    <button onclick={save}>Save to a folder…</button>
    <span class="grow"></span>
    <DestinationPicker />
    <button class="primary" disabled={!archives.picked} onclick={askToSend}>Send…</button>
  {/snippet}
</Dialog>

<style>
  .next {
    margin-top: 0.6rem;
  }
  .forms {
    display: flex;
    gap: 0.6rem;
  }
  .forms label {
    display: grid;
    flex: 1;
    align-content: start;
    gap: 0.4rem;
    padding: 0.7rem 0.8rem;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius);
  }
  .forms label .row {
    font-weight: 600;
  }
  .forms label:hover {
    background: var(--raised);
  }
  .forms label.chosen {
    border-color: var(--accent);
    background: var(--accent-wash);
  }
</style>
