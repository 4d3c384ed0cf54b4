import { z } from 'zod';
import type { GroupAnalysis } from '../../comparison/analyse-group';
import type { Comparison } from '../../comparison/compare-scans';
import type { Participants } from '../../comparison/participants';
import { DISSIMILARITIES } from '../remedy';
import { call, id, returns, userText, type Parcel } from './call';

const choices = { measureId: userText.optional(), allowDifferent: z.array(z.enum(DISSIMILARITIES)) };

const comparison = {
  /** The baseline comes first. */
  analysisIds: z.array(id),
  methodId: userText.optional(),
  settings: z.strictObject(choices),
};

const group = {
  scans: z.array(z.strictObject({ analysisId: id, participant: z.string(), title: z.string() })).min(1),
  methodId: userText.optional(),
  participants: z.strictObject({
    ids: z.array(z.string()),
    columns: z.array(z.strictObject({ name: z.string(), cells: z.array(z.string()) })),
  }),
  settings: z.strictObject({
    ...choices,
    by: z.string().nullable(),
    control: z.string().optional(),
    covariates: z.array(z.string()),
    equalVariances: z.boolean(),
  }),
};

/** Every file that the command line writes, or only the report. */
const savedAs = z.enum(['files', 'pdf']);
export type SavedAs = z.infer<typeof savedAs>;

/** Those that save answer with what was saved, in words, or null if the user cancels. */
export const comparisonCalls = {
  'comparison.run': call(comparison, returns<Parcel<Comparison>>()),
  'comparison.save': call({ ...comparison, savedAs }, returns<string | null>()),
  'group.readParticipants': call({ token: id }, returns<Participants>()),
  'group.run': call(group, returns<GroupAnalysis>()),
  'group.save': call({ ...group, savedAs }, returns<string | null>()),
};
