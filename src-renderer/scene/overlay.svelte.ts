import type { FittedSlices } from '#shared/contract/ipc/analysis';
import { STATUS_MAP, type MapKey, type PackedMap } from '#shared/contract/ipc/records';
import type { Measure } from '#shared/contract/results';
import { differenceRange, mapRange } from '#shared/display/automatic-range';
import type { ColourScale, Range } from '#shared/display/fusion';
import { COLOUR_MAPS, colourEntry, type Rgb } from '#shared/display/colour-maps';
import { voxelCount, type Volume } from '#shared/imaging/grid';
import { scatter } from '#shared/imaging/voxel-set';
import { STATUS_NAMES } from '#shared/kinetics/fitting/status';
import { isZScore, Z_DISPLAY } from '#shared/comparison/normals/z-measure';
import { call } from '../ipc';
import { Query } from '../ui/query.svelte';
import type { ScanDocument } from '../document/scan-document.svelte';
import { methodName } from '../ui/format';
import { GrowingMap } from './growing-map';
import type { MapChoice, ResultView } from './result-view.svelte';

export const MAX_COMPARED = 4;
/** The share of its width by which a refit's automatic range may move before the scale follows it. */
const STEADY_WITHIN = 0.3;

// By status code, from a palette that stays distinct with colour blindness.
const STATUS_COLOURS: Rgb[] = [
  [0, 0, 0],
  [70, 90, 110],
  [204, 121, 167],
  [213, 94, 0],
  [240, 228, 66],
  [230, 159, 0],
  [86, 180, 233],
  [0, 158, 115],
  [255, 255, 255],
  [0, 114, 178],
];
const STATUS_RANGE: Range = [0, STATUS_COLOURS.length];
const STATUS_SCALE: ColourScale = {
  colours: Array.from({ length: 256 }, (_, entry) =>
    STATUS_COLOURS.findLast((_, code) => colourEntry(code, ...STATUS_RANGE) <= entry)!,
  ),
  range: STATUS_RANGE,
  threshold: 1,
  categories: STATUS_NAMES,
};

export interface ShownMap extends Pick<MapChoice, 'measure' | 'title'> {
  /** Of a stored map. */
  analysisId?: string;
  volume: Volume;
  automaticRange: Range;
}

export const keyText = ({ analysisId, methodId, measureId }: MapKey) =>
  `${analysisId} ${methodId} ${measureId}`;

/** The maps over the base image: one, several side by side, or the difference of two. */
export class Overlay {
  mode = $state<'single' | 'side' | 'difference'>('single');
  /** The maps that the selected one is compared with, by `keyText`. */
  others = $state<string[]>([]);
  visible = $state(true);
  /** The map being fitted, over what is left of the one before. */
  preview = $state.raw<(ShownMap & { isWhole: boolean }) | null>(null);
  readonly query: Query<MapChoice[], (ShownMap & MapChoice)[]>;

  constructor(
    private readonly doc: ScanDocument,
    private readonly results: ResultView,
  ) {
    this.query = new Query(
      () => (this.wanted.length ? this.wanted : null),
      (choices) => Promise.all(choices.map((choice) => this.load(choice))),
    );
    $effect(() => {
      if (!doc.results.job.running && !this.query.busy && this.hasSelectedMap) this.preview = null;
    });
  }

  private get hasSelectedMap(): boolean {
    const { answer, error } = this.query;
    return !!error || answer?.input[0] === this.results.selectedMap;
  }

  /** Only maps of one measure can share a scale. */
  readonly comparable = $derived.by(() => {
    const { selectedMap: first, maps } = this.results;
    return maps.filter(
      (map) => map !== first && map.measureId === first?.measureId && map.measure.unit === first.measure.unit,
    );
  });

  /** Those that the user ticked, or else the newest. */
  readonly compared = $derived.by(() => {
    const ticked = this.comparable.filter((map) => this.others.includes(keyText(map)));
    const most = { single: 0, side: MAX_COMPARED - 1, difference: 1 }[this.mode];
    return (ticked.length ? ticked : this.comparable.slice(0, 1)).slice(0, most);
  });

  private readonly wanted = $derived.by(() => {
    const first = this.results.selectedMap;
    return first ? [first, ...this.compared] : [];
  });

  private readonly loaded = $derived.by((): ShownMap[] => {
    const maps = this.query.value ?? [];
    const { preview } = this;
    return preview && maps.length < 2 ? [preview] : maps;
  });

  readonly isDifference = $derived(
    this.mode === 'difference' && this.loaded.length === 2 && this.loaded[0].measure.id !== STATUS_MAP,
  );

  readonly shown = $derived.by((): ShownMap[] => {
    if (!this.isDifference) return this.loaded;
    const [first, second] = this.loaded;
    const values = first.volume.values.map((value, at) => value - second.volume.values[at]);
    return [
      {
        title: `${first.title} minus ${second.title}`,
        measure: { ...first.measure, id: `Δ${first.measure.id}` },
        volume: { grid: first.volume.grid, values },
        automaticRange: differenceRange(values),
      },
    ];
  });

  readonly measure = $derived<Measure | null>(this.shown[0]?.measure ?? null);

  /** Set for a map that has a sign, whose colours must meet at 0. */
  readonly fixedColourMap = $derived.by(() => {
    if (this.isDifference) return 'difference';
    return this.measure && isZScore(this.measure.id) ? Z_DISPLAY.colourMap : null;
  });

  readonly scale = $derived.by((): ColourScale | null => {
    if (!this.measure) return null;
    if (this.measure.id === STATUS_MAP) return STATUS_SCALE;
    const { scales, colourMap } = this.doc.view;
    const { range, threshold } = scales[this.measure.id] ?? {
      range: isZScore(this.measure.id) ? Z_DISPLAY.range : this.shown[0].automaticRange,
      threshold: null,
    };
    const { colours } = COLOUR_MAPS[this.fixedColourMap ?? colourMap];
    return { colours, range: [range[0], range[1]], threshold };
  });

  adjust(changes: Partial<Pick<ColourScale, 'range' | 'threshold'>>): void {
    if (!this.scale || !this.measure) return;
    const { range, threshold } = { ...this.scale, ...changes };
    this.doc.view.scales[this.measure.id] = { range, threshold };
  }

  resetScale(): void {
    if (this.measure) delete this.doc.view.scales[this.measure.id];
  }

  /** Returns the function that takes one fit's slices as they come, and shows them as the `preview`. */
  startPreview(): (part: FittedSlices) => void {
    const growing = new GrowingMap(this.doc.grid);
    let range: Range | undefined;
    return ({ methodId, measure, slices, isLast }) => {
      if (!range) {
        const before = this.shown.find((map) => map.measure.id === measure.id);
        if (before && !isLast) growing.layOver(before.volume);
        range = before?.automaticRange ?? mapRange(slices[0].values, measure.id);
      }
      const volume = growing.add(slices);
      this.preview = { measure, title: methodName(methodId), volume, automaticRange: range, isWhole: isLast };
    };
  }

  private async load(choice: MapChoice): Promise<ShownMap & MapChoice> {
    const held = this.query.value?.find((map) => keyText(map) === keyText(choice));
    if (held) return { ...held, ...choice };
    const { analysisId, methodId, measureId } = choice;
    const packed = await call('results.readMap', { analysisId, methodId, measureId });
    const own = mapRange(packed.values, measureId);
    const before = this.query.value?.find((map) => map.measureId === measureId)?.automaticRange;
    // A scale that moved with every refit would hide what the refit changed.
    const stays = before?.every((end, at) => Math.abs(end - own[at]) <= STEADY_WITHIN * (own[1] - own[0]));
    return { ...choice, volume: this.unpack(packed), automaticRange: stays ? before! : own };
  }

  private unpack({ mask, values: packed }: PackedMap): Volume {
    const { grid } = this.doc;
    const values = new Float32Array(voxelCount(grid)).fill(NaN);
    scatter(mask, packed, values);
    return { grid, values };
  }
}
