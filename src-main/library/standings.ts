import { warningsOf } from '#shared/contract/ipc/outdated';
import type { LeadingResult, Standing } from '#shared/contract/ipc/records';
import type { SignedReport } from '#shared/contract/reading';
import type { Stage } from '#shared/contract/stages';
import { readStoredProtocol } from '#shared/contract/stored/protocol';
import { titleOfResult } from '#shared/kinetics/regional/result-words';
import type { AnalysisStore } from './analyses';
import type { Database } from './database';
import type { RegionStore } from './regions';

interface Facts {
  protocol: string;
  accessionNumber: string;
  isNamedByFiles: number;
  hasRegions: number;
  isAligned: number;
}

const FACTS = `
  SELECT protocol, json_type(header, '$.patient') = 'object' AS isNamedByFiles,
    coalesce(nullif(header ->> '$.dicom.accessionNumber', ''),
      (SELECT identity ->> 'accessionNumber' FROM identities WHERE seriesId = series.id), '') AS accessionNumber,
    EXISTS (SELECT 1 FROM regions WHERE seriesId = series.id AND length(voxels)) AS hasRegions,
    EXISTS (SELECT 1 FROM json_each(transforms) WHERE value ->> '$.record.verdict' <> 'failed') AS isAligned
  FROM series JOIN sources ON sources.seriesId = series.id WHERE series.id = ?`;

function stageOf(facts: Facts, isFitted: boolean, signed: SignedReport | null): Stage {
  if (signed) return signed.sentAt ? 'sent' : 'reviewed';
  if (isFitted) return 'fitted';
  if (facts.hasRegions) return 'regions';
  return facts.isAligned ? 'aligned' : 'imported';
}

/**
 * Where each scan stands. That takes its header, its inputs and a result's plan, which are long, so it is worked
 * out again only when the scan's folder has a new revision, or another result or report leads.
 */
export class Standings {
  private readonly known = new Map<string, { key: string; standing: Standing }>();

  constructor(
    private readonly db: Database,
    private readonly regions: RegionStore,
    private readonly analyses: AnalysisStore,
  ) {}

  of(seriesId: string, revision: number, resultId: string | null, signed: SignedReport | null): Standing {
    const key = [revision, resultId, signed?.id, signed?.sentAt].join();
    const known = this.known.get(seriesId);
    if (known?.key === key) return known.standing;

    const facts = this.db.prepare<[string], Facts>(FACTS).get(seriesId)!;
    const standing = {
      stage: stageOf(facts, resultId !== null, signed),
      accessionNumber: facts.accessionNumber,
      isNamedByFiles: !!facts.isNamedByFiles,
      leadingResult: resultId === null ? null : this.leadingResult(resultId, facts, signed),
    };
    this.known.set(seriesId, { key, standing });
    return standing;
  }

  private leadingResult(id: string, facts: Facts, signed: SignedReport | null): LeadingResult {
    const result = this.analyses.summary(id);
    const { methods, pvc, denoise } = result.protocol;
    const present = {
      inputsDigest: this.regions.inputsDigest(result.seriesId),
      protocol: readStoredProtocol(facts.protocol),
    };
    return {
      number: result.number,
      title: signed?.analysisId === id ? signed.title : titleOfResult(result),
      protocol: { methods, pvc, denoise },
      warnings: warningsOf(result, present),
    };
  }
}
