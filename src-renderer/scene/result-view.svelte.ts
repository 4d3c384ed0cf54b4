import sameJson from 'fast-deep-equal';
import { outdatedNote } from '#shared/contract/ipc/outdated';
import { STATUS_MEASURE, type AnalysisRecord, type MapKey } from '#shared/contract/ipc/records';
import { presentSettingsOf } from '#shared/contract/ipc/roles';
import type { Protocol } from '#shared/contract/protocol';
import type { Measure } from '#shared/contract/results';
import { defaultMethod, methodById } from '#shared/kinetics/methods/registry';
import { asksToDenoise } from '#shared/kinetics/planning/denoising';
import { recommendedMethod } from '#shared/kinetics/planning/recommended';
import { qualityChecks } from '#shared/trust/quality-checks';
import type { ScanDocument } from '../document/scan-document.svelte';
import { call } from '../ipc';
import { resultName } from '../ui/format';
import { Query } from '../ui/query.svelte';

export interface MapChoice extends MapKey {
  measure: Measure;
  /** Tells it from the other maps of its measure. */
  title: string;
}

/** Which of a scan's results is selected, and which of its maps. */
export class ResultView {
  /** What the user last chose. Where a result lacks it, its first stands in. */
  wanted = $state({ methodId: '', measureId: '' });
  private readonly details: Query<string, AnalysisRecord>;

  constructor(private readonly doc: ScanDocument) {
    // With none selected, the newest result is shown, and so the running fit's once it comes.
    if (doc.results.job.running) doc.view.analysisId = null;
    this.details = new Query(
      () => this.selectedId,
      (analysisId) => call('results.read', { analysisId }),
    );
  }

  readonly selected = $derived.by(
    () =>
      this.doc.results.list.find(({ id }) => id === this.doc.view.analysisId) ?? this.doc.results.list.at(0),
  );
  private readonly selectedId = $derived(this.selected?.id ?? null);

  /** Lags `selected` for a moment after a change. */
  get record(): AnalysisRecord | null {
    return this.details.value;
  }

  /** Warnings first. */
  readonly checks = $derived.by(() =>
    this.record ? qualityChecks(this.record.plan.problems, this.record.methods) : [],
  );

  /** It may be one that fits only regions, and has no map. */
  readonly methodId = $derived.by(() => {
    const methods = this.selected?.protocol.methods ?? [];
    return methods.find((id) => id === this.wanted.methodId) ?? methods.at(0);
  });

  readonly maps = $derived.by(() =>
    this.doc.results.list.flatMap((analysis) =>
      analysis.methods.flatMap(({ methodId, measures }) =>
        [...measures, STATUS_MEASURE].map((measure): MapChoice => ({
          analysisId: analysis.id,
          methodId,
          measureId: measure.id,
          measure,
          title: `${resultName(methodId, analysis.protocol)} #${analysis.number}${this.doc.results.isOutdated(analysis) ? ' (out of date)' : ''}`,
        })),
      ),
    ),
  );

  readonly mapsOfMethod = $derived(
    this.maps.filter((map) => map.analysisId === this.selectedId && map.methodId === this.methodId),
  );
  readonly selectedMap = $derived(
    this.mapsOfMethod.find((map) => map.measureId === this.wanted.measureId) ?? this.mapsOfMethod.at(0),
  );

  /** For whoever is about to export the selected result, if its inputs have changed. */
  get outdatedWarning(): string | undefined {
    return this.selected && outdatedNote(this.selected, this.doc);
  }

  /** The methods that the next fit will use, as far as can be told before it. */
  readonly nextMethods = $derived.by(() => {
    const { protocol, input, timing } = this.doc;
    if (protocol.methods.length) return protocol.methods.map(methodById);
    // The default analysis may have taken another method on seeing the curves.
    const fitted = this.selected;
    if (fitted?.requested?.methods.length === 0 && fitted.protocol.input === input)
      return fitted.protocol.methods.map(methodById);
    return [recommendedMethod(input, timing)];
  });

  readonly nextHasMaps = $derived.by(
    () => this.doc.protocol.pvc !== 'gtm' && this.nextMethods.some(({ regionalOnly }) => !regionalOnly),
  );

  /** Whether the next fit will denoise, under a rule that may be another than the protocol's. */
  denoisesUnder(denoise: Protocol['denoise']): boolean {
    const { protocol, input } = this.doc;
    return asksToDenoise({ ...protocol, denoise }, this.nextMethods.includes(defaultMethod(input)));
  }

  readonly nextIsDenoised = $derived.by(() => this.denoisesUnder(this.doc.protocol.denoise));

  /** Whether the settings in the panel are those that the selected result was fitted with. */
  readonly followsSettings = $derived.by(() => {
    const { protocol, input } = this.doc;
    const methods = this.nextMethods;
    if (!this.selected) return true;
    const { requested, protocol: fitted } = this.selected;
    const asked = presentSettingsOf(this.selected, this.doc.regions.list);
    // The blood's settings play no part in a fit to a reference.
    const plasma = input === 'plasma' ? protocol.plasma : asked.plasma;
    if (requested) return sameJson({ ...protocol, input, plasma }, { ...asked, input: fitted.input });

    // A result of Voxkin 0.1 has only the protocol with its methods and their settings filled in.
    const parameters = methods.flatMap((method) => method.parameters);
    const settings = Object.fromEntries(
      parameters.map(({ key, default: fallback }) => [key, protocol.settings[key] ?? fallback]),
    );
    const methodIds = methods.map(({ id }) => id);
    const { undetermined } = fitted;
    return sameJson({ ...protocol, input, plasma, methods: methodIds, settings, undetermined }, asked);
  });

  select(analysisId: string, methodId: string): void {
    this.doc.view.analysisId = analysisId;
    this.wanted.methodId = methodId;
  }
}
