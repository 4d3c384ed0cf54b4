import { z } from 'zod';
import { protocolSchema, type Protocol } from '../protocol';
import { call, id, returns, userText, type Grant } from './call';
import {
  regionSchema,
  viewSchema,
  type AnalysisRecord,
  type AnalysisSummary,
  type RegionRecord,
  type SeriesRecord,
  type SeriesSummary,
} from './records';

export interface OpenedSeries {
  series: SeriesRecord;
  regions: RegionRecord[];
  analyses: AnalysisSummary[];
  inputsDigest: string;
}

export interface NamedProtocol {
  name: string;
  protocol: Protocol;
  /** From the site's presets, and so not the user's to change. */
  preset: boolean;
}

const fileKinds = z.enum(['images', 'folder', 'image', 'tables', 'table', 'protocol', 'certificate']);
export type FileKind = z.infer<typeof fileKinds>;

export const libraryCalls = {
  /** Empty if the user cancels. */
  'files.choose': call({ kind: fileKinds, title: userText }, returns<Grant[]>()),
  /** These answer with the file's name, or null if the user cancels. */
  'files.saveTable': call({ name: userText, text: z.string() }, returns<string | null>()),
  'files.savePicture': call({ name: userText, png: z.instanceof(Uint8Array) }, returns<string | null>()),
  'clipboard.write': call({ text: z.string() }),

  'library.list': call({}, returns<SeriesSummary[]>()),
  'library.delete': call({ seriesIds: z.array(id) }),
  'library.backUp': call({}, returns<string | null>()),
  'library.restore': call({}),

  'series.open': call({ seriesId: id }, returns<OpenedSeries>()),
  'series.close': call({}),
  'series.saveProtocol': call({ seriesId: id, protocol: protocolSchema }),
  'series.saveView': call({ seriesId: id, view: viewSchema }),
  /** Regions that `order` leaves out are deleted. Answers with the new digest of the inputs. */
  'regions.save': call(
    { seriesId: id, order: z.array(id), changed: z.array(regionSchema) },
    returns<string>(),
  ),

  'results.list': call({ seriesId: id }, returns<AnalysisSummary[]>()),
  'results.read': call({ analysisId: id }, returns<AnalysisRecord>()),
  'results.keep': call({ analysisId: id }),
  'results.delete': call({ analysisId: id }),

  'protocols.list': call({}, returns<NamedProtocol[]>()),
  'protocols.save': call({ name: userText.min(1), protocol: protocolSchema }),
  'protocols.delete': call({ name: userText }),
  'protocols.readFile': call({ token: id }, returns<Protocol>()),
  'protocols.writeFile': call({ protocol: protocolSchema }, returns<string | null>()),
};
