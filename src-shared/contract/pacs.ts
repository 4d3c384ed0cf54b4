import { z } from 'zod';
import type { Patient } from './study';

const aeTitle = z
  .string()
  .trim()
  .regex(/^[ -[\]-~]{1,16}$/, 'An AE title has 1 to 16 plain characters, without a backslash.');
const PORT_FAULT = 'The port is a whole number from 1 to 65535.';

const common = {
  name: z.string().trim().min(1, 'The destination needs a name.').max(80),
  /** PEM text of the authority that signed the server's certificate, where it is not a public one. */
  caCertificate: z
    .string()
    .max(2 ** 18)
    .default(''),
};

export const destinationSchema = z.discriminatedUnion('protocol', [
  z.strictObject({
    ...common,
    protocol: z.literal('dimse'),
    aeTitle,
    host: z
      .string()
      .trim()
      .regex(/^[\w.:-]+$/, 'The host is a name or an IP address.'),
    port: z.int(PORT_FAULT).min(1, PORT_FAULT).max(65535, PORT_FAULT),
    ownAeTitle: aeTitle.default('VOXKIN'),
    tls: z.boolean().default(false),
  }),
  z.strictObject({
    ...common,
    protocol: z.literal('dicomweb'),
    url: z
      .url({ protocol: /^https?$/, error: 'The address starts with https:// or http://.' })
      .refine((url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url), 'The address cannot hold a password or a query.'),
    /** Without one, a secret is sent as a bearer token. */
    user: z.string().max(200).default(''),
  }),
]);
export type Destination = z.infer<typeof destinationSchema>;
export type DimseDestination = Extract<Destination, { protocol: 'dimse' }>;
export type WebDestination = Extract<Destination, { protocol: 'dicomweb' }>;

/** Never stored with a destination. */
export interface Credentials {
  /** A password or an access token. */
  secret?: string;
  /** PEM text of a certificate and its key, for a server that asks who is calling. */
  clientCertificate?: string;
}

export const addressOf = (destination: Destination) =>
  destination.protocol === 'dimse'
    ? `${destination.aeTitle}@${destination.host}:${destination.port}`
    : destination.url;

export const isEncrypted = (destination: Destination) =>
  destination.protocol === 'dimse' ? destination.tls : /^https:/i.test(destination.url);

/** A file to be sent. */
export interface Outgoing {
  path: string;
  sopClassUid: string;
  sopInstanceUid: string;
  syntax: string;
}

/** What became of one instance. */
export interface Outcome {
  /** `refused` is the archive's answer, and will not change by itself; `failed` is worth another try. */
  state: 'stored' | 'warning' | 'refused' | 'failed';
  detail: string;
  /** Set where the archive refused the object itself, so that another kind of object may fare better. */
  classRejected?: boolean;
}

const criterion = z
  .string()
  .trim()
  .max(64)
  .regex(/^[^\\\p{Cc}]*$/u, 'A search cannot hold a backslash.')
  .default('');
const day = z.iso.date('A date is written as 2026-12-31.').or(z.literal('')).default('');

export const studyQuerySchema = z
  .strictObject({
    patientName: criterion,
    patientId: criterion,
    accessionNumber: criterion,
    from: day,
    to: day,
  })
  .refine(
    (query) => Object.values(query).some(Boolean),
    'Give a name, an ID, an accession number or a date.',
  );
export type StudyQuery = z.infer<typeof studyQuerySchema>;

export interface RemoteStudy {
  uid: string;
  patient: Patient;
  date: string;
  description: string;
  accessionNumber: string;
  modalities: string[];
}

export interface RemoteSeries {
  uid: string;
  number: string;
  modality: string;
  description: string;
  instanceCount: number | null;
}

/** Modalities that Voxkin reads. */
export const isRetrievable = ({ modality }: RemoteSeries) => ['PT', 'MR', 'CT'].includes(modality);
