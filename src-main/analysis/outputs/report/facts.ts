// Whose a report is, of which scan, and who stands by it.
import { applyCorrections } from '#shared/acquisition/timing';
import { describeCorrection } from '#shared/contract/partial-volume';
import type { Signature } from '#shared/contract/reading';
import { spacingMm } from '#shared/imaging/grid';
import { rounded } from '#shared/text/format';
import { html, type Markup } from '#shared/text/html';
import { formatDate, formatMoment, personName } from '#shared/text/people';
import type { Analysis } from './analysis';
import { factList, type Margins } from './parts';

const joined = (parts: readonly (string | number | false | null | undefined)[], gap = ', ') =>
  parts.filter(Boolean).join(gap);

/** With the offset from UTC, since the report may be read in another zone. */
function momentInWords(timestamp: string): string {
  const parts = new Intl.DateTimeFormat('en', { timeZoneName: 'longOffset' }).formatToParts(
    new Date(timestamp),
  );
  const zone = parts.find(({ type }) => type === 'timeZoneName')!.value;
  return `${formatMoment(timestamp)} ${zone.replace('GMT', 'UTC')}`;
}

const signedInWords = ({ reader, signedAt }: Signature) =>
  `signed by ${personName(reader)} on ${momentInWords(signedAt)}`;

function studyOf({ header, plan, reading }: Analysis) {
  const acquisition = applyCorrections(header.acquisition, plan.protocol.edits.corrections);
  const stated = reading?.identity ?? header.dicom;
  return {
    acquisition,
    patient: reading?.identity ?? header.patient,
    accession: stated?.accessionNumber,
    date: formatDate(stated?.studyDate ?? '') || acquisition.timeZero?.date,
  };
}

function spanInWords({ plan: { setup } }: Analysis): string {
  const { startMin, endMin } = setup.frames;
  return setup.staticScan?.isTimed === false
    ? 'at an unknown time after injection'
    : `${rounded(startMin[0])} to ${rounded(endMin.at(-1)!)} min after injection`;
}

export function studyFacts(analysis: Analysis): Markup {
  const { header, reading } = analysis;
  const { acquisition, patient, accession, date } = studyOf(analysis);
  const { tracer, nuclide, doseMbq, weightKg, timeZero } = acquisition;
  const signature = reading?.signature;
  return factList({
    Patient: patient && personName(patient.name),
    Accession: accession,
    'Patient ID': patient?.id,
    'Scan date': date && joined([date, timeZero?.time.slice(0, 5)], ' '),
    'Born, sex': joined([formatDate(patient?.birthDate ?? ''), patient?.sex]),
    Description:
      joined([header.dicom?.studyDescription, header.dicom?.seriesDescription], ' · ') || header.name,
    Tracer: joined([tracer, nuclide]),
    Dose: doseMbq
      ? joined([`${rounded(doseMbq)} MBq`, weightKg && `patient of ${rounded(weightKg)} kg`])
      : null,
    'Referred by': personName(header.dicom?.referringPhysicianName ?? ''),
    Imaged: spanInWords(analysis),
    Reader: signature ? joined([personName(signature.reader), signature.organisation], ' · ') : 'none',
    Signed: signature ? momentInWords(signature.signedAt) : 'no',
  });
}

export function technicalFacts({ header: { grid, frameCount }, plan }: Analysis): Markup {
  const correction = describeCorrection(plan.protocol);
  const voxelMm = spacingMm(grid).map((mm) => rounded(mm));
  return factList({
    Frames: `${plan.frameIndices.length} of ${frameCount}`,
    Voxels: `${grid.size.join(' × ')} of ${voxelMm.join(' × ')} mm`,
    'Partial volume': correction ? `corrected (${correction})` : 'not corrected',
    Maps: plan.protocol.denoise === 'on' ? 'denoised' : 'not denoised',
  });
}

/** What must be known before anything else is believed. */
export function standing({ reading = {} }: Analysis): Markup {
  const { signature, supersedes, outdatedNote } = reading;
  return html`
    ${!signature && html`<p class="standing warning"><b>Not signed.</b> No reader has signed this report.</p>`}
    ${
      outdatedNote &&
      html`<p class="standing error">
        <b>Out of date.</b> ${outdatedNote} ${signature && 'The reader was told so, and signed it.'}
      </p>`
    }
    ${
      signature &&
      supersedes &&
      html`<p class="standing">
        <b>Version ${signature.version}.</b> It supersedes version ${supersedes.version},
        ${signedInWords(supersedes)}. Reason: ${signature.reason}
      </p>`
    }
  `;
}

/** A page that comes loose still says whose it is, and whether it stands. */
export function marginsOf(analysis: Analysis): Margins {
  const { header, reading = {} } = analysis;
  const { patient, accession, date } = studyOf(analysis);
  const { signature, outdatedNote } = reading;
  const whose = [
    patient && personName(patient.name),
    patient?.id && `ID ${patient.id}`,
    patient?.birthDate && `born ${formatDate(patient.birthDate)}`,
  ];
  const signed = signature ? `Version ${signature.version}, ${signedInWords(signature)}` : 'NOT SIGNED';
  return {
    subject: joined(whose, ' · ') || header.name,
    study: joined([accession && `Accession ${accession}`, date], ' · '),
    standing: joined([outdatedNote && 'OUT OF DATE', signed], ' · '),
  };
}
