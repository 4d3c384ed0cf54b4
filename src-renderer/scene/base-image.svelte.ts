import type { FramePlanes } from '#shared/contract/ipc/analysis';
import { inPoseOf } from '#shared/contract/ipc/registration';
import type { Motion } from '#shared/contract/motion';
import { rounded } from '#shared/text/format';
import type { Vec3, Volume } from '#shared/imaging/grid';
import { anatomyToScan } from '#shared/imaging/pose';
import { placeGrid } from '#shared/imaging/space';
import { automaticWindow } from '#shared/display/automatic-range';
import type { Comparison, Range } from '#shared/display/fusion';
import { PLANE_IDS, PLANES, type Plane } from '#shared/display/planes';
import { valueAt, type Slice } from '#shared/display/slices';
import { call } from '../ipc';
import { navigation } from '../navigation.svelte';
import { Query } from '../ui/query.svelte';
import type { ScanDocument } from '../document/scan-document.svelte';
import type { Placement } from './placement';
import type { ResultView } from './result-view.svelte';
import type { Viewer } from './viewer.svelte';

const CINE_FRAME_MS = 120;
/** Single frames peak above their mean. They share one window, so that the cine shows the kinetics. */
const FRAME_HEADROOM = 1.3;

interface Request {
  seriesId: string;
  frameIndices: number[];
  kind: 'frame' | 'mean' | 'anatomy';
  title: string;
  /** Set for a frame on the scene's grid, of which only the planes through this voxel are fetched. */
  voxel?: Vec3;
  motion?: Motion;
}

/** The grey image beneath the map: a frame, the mean over a time window, or anatomy. */
export class BaseImage {
  /** Positions among the scan's frames. */
  frame = $state(0);
  span = $state<[first: number, last: number]>([0, 0]);
  showsFrame = $state(false);
  playing = $state(false);
  /** Off, the frames that were realigned are shown as they were taken. */
  showsRealigned = $state(true);
  /** How the PET image is shown together with anatomy, to judge their alignment. */
  comparison = $state<Comparison['style'] | null>(null);
  /** The first PET image that was shown. It frames the view and sets the frames' window. */
  overview = $state.raw<Volume | null>(null);
  private latestMean = $state.raw<Volume | null>(null);
  private windows = $state<Record<string, Range>>({});
  readonly query: Query<Request, Volume | FramePlanes>;
  readonly measuredMotion: Query<string, Motion | null>;

  constructor(
    private readonly doc: ScanDocument,
    private readonly placement: Placement,
    private readonly viewer: Viewer,
    private readonly results: ResultView,
  ) {
    const { midMin, endMin } = doc.timing.frames;
    const last = midMin.length - 1;
    this.frame = last;
    // The first view is the mean of the last three quarters of the scan.
    const firstLate = midMin.findIndex((mid) => mid >= endMin[last] / 4);
    this.span = [Math.max(0, firstLate), last];
    this.measuredMotion = new Query(
      () => this.motionQuestion,
      () => call('series.motion', { seriesId: doc.id, protocol: doc.protocol }),
    );
    this.query = new Query(
      () => this.request,
      async ({ seriesId, frameIndices, voxel, motion, kind }) => {
        if (voxel) return call('series.readPlanes', { seriesId, frameIndex: frameIndices[0], voxel, motion });
        const volume = await call('series.readFrames', { seriesId, frameIndices, motion });
        this.overview ??= volume;
        if (kind === 'mean') this.latestMean = volume;
        return volume;
      },
    );
    $effect(() => {
      if (!this.playing || this.query.busy) return;
      const next = (this.frame + 1) % doc.timing.frameIndices.length;
      const timer = setTimeout(() => (this.frame = next), CINE_FRAME_MS);
      return () => clearTimeout(timer);
    });
  }

  /** Only the same patient's series can be shown beneath this one. */
  readonly anatomies = $derived.by(() =>
    (navigation.library ?? []).filter(
      ({ kind, patientKey }) => kind === 'anatomy' && patientKey === this.doc.series.patientKey,
    ),
  );

  readonly anatomy = $derived.by(() => this.anatomies.find(({ id }) => id === this.doc.view.anatomyId));

  /** What the motion depends on, as text. It is measured until a result has its own, once there is an image to look at. */
  private readonly motionQuestion = $derived.by(() => {
    const { results, series, protocol } = this.doc;
    if (results.list.length || series.frameCount < 2 || !this.overview) return null;
    return JSON.stringify([protocol.motion, protocol.edits, protocol.endMin]);
  });

  /** That of the shown result, or else as a fit would find it. */
  readonly motion = $derived.by(() =>
    this.results.record ? this.results.record.plan.motion : (this.measuredMotion.value ?? undefined),
  );

  /** As text, so that a refit with the same motion reads no image again. */
  private readonly motionText = $derived.by(() => {
    const { motion } = this;
    return motion?.realigned.length ? JSON.stringify(motion) : '';
  });

  /** Set only for a fit that is not in the resting pose, so that other refits move neither anatomy nor template. */
  readonly motionOfPose = $derived(this.motion?.fromResting && this.motion);

  private readonly request = $derived.by((): Request => {
    if (this.anatomy && this.overview) {
      return {
        seriesId: this.anatomy.id,
        frameIndices: [0],
        kind: 'anatomy',
        title: this.anatomy.description,
      };
    }
    const { frames, frameIndices, isTimed } = this.doc.timing;
    const [first, last] = (this.showsFrame ? [this.frame, this.frame] : this.span).map((at) =>
      Math.min(at, frameIndices.length - 1),
    );
    const times = isTimed
      ? `${rounded(frames.startMin[first])}–${rounded(frames.endMin[last])} min`
      : 'time unknown';
    const motion: Motion | undefined =
      this.motionText && this.showsRealigned ? JSON.parse(this.motionText) : undefined;
    const title = this.showsFrame ? `Frame ${frameIndices[first] + 1}, ${times}` : `Mean, ${times}`;
    return {
      seriesId: this.doc.id,
      motion,
      frameIndices: frameIndices.slice(first, last + 1),
      voxel:
        this.showsFrame && this.placement.isOnSceneGrid && !this.viewer.needsWholeImage
          ? this.viewer.cursor
          : undefined,
      kind: this.showsFrame ? 'frame' : 'mean',
      title: this.motionText && !motion ? `As taken: ${title}` : title,
    };
  });

  /** The shown volume where its file puts it. Null where only planes were fetched. */
  readonly stored = $derived.by(() =>
    this.query.value && 'grid' in this.query.value ? this.query.value : null,
  );

  /** What is on screen, which lags what was asked for while it loads. */
  readonly shown = $derived.by(() => {
    if (!this.query.answer) return null;
    const { input } = this.query.answer;
    if (input.kind !== 'anatomy' || !this.stored)
      return { ...input, volume: this.stored, unit: this.doc.timing.unit };
    const alignment = anatomyToScan(this.doc.transforms, input.seriesId, this.doc.id);
    const grid = placeGrid(inPoseOf(this.motionOfPose, alignment), this.stored.grid);
    return { ...input, volume: { grid, values: this.stored.values }, unit: null };
  });

  /** A plane of the scene's grid, or of another. */
  slice(plane: Plane, index: number, placement = this.placement): Slice | null {
    const { value } = this.query;
    if (value && plane in value) return this.viewer.needsWholeImage ? null : (value as FramePlanes)[plane];
    return this.shown?.volume ? placement.slice(this.shown.volume, plane, index) : null;
  }

  private readonly meanWindow = $derived(this.latestMean && automaticWindow(this.latestMean.values));

  /** The whole PET image, for the views that anatomy cannot lie beneath. */
  readonly pet = $derived.by((): { volume: Volume; window: Range } | null => {
    const { shown, latestMean, meanWindow } = this;
    if (shown?.volume && shown.kind !== 'anatomy') return { volume: shown.volume, window: this.window };
    return latestMean && meanWindow && { volume: latestMean, window: meanWindow };
  });

  /** The PET image to show with a plane of the anatomy, if the user has asked for it. */
  comparedWith(plane: Plane, index: number, placement: Placement): Comparison | null {
    const { comparison: style, latestMean, meanWindow } = this;
    if (!style || !latestMean || !meanWindow || this.shown?.kind !== 'anatomy') return null;
    return { style, slice: placement.slice(latestMean, plane, index), window: meanWindow };
  }

  /** At a voxel of the scene's grid. */
  valueAt(voxel: Vec3): number {
    if (this.shown?.volume) return valueAt(this.shown.volume, this.placement.sceneGrid, voxel);
    const plane = PLANE_IDS.find(
      (id) => voxel[PLANES[id].through] === this.shown?.voxel?.[PLANES[id].through],
    );
    const slice = plane && this.slice(plane, 0);
    return slice ? slice.values[voxel[PLANES[plane].across] + slice.width * voxel[PLANES[plane].down]] : NaN;
  }

  /** The whole of what is shown. */
  async volume(): Promise<Volume | null> {
    if (!this.shown) return null;
    const { volume, seriesId, frameIndices, motion } = this.shown;
    return volume ?? call('series.readFrames', { seriesId, frameIndices, motion });
  }

  private readonly windowKey = $derived(`${this.shown?.kind} ${this.shown?.seriesId}`);
  private readonly windowSource = $derived(
    this.shown?.kind === 'frame' ? this.overview : (this.stored ?? this.overview),
  );
  private readonly automaticWindow = $derived<Range>(
    this.windowSource ? automaticWindow(this.windowSource.values) : [0, 1],
  );

  get window(): Range {
    const [black, white] = this.automaticWindow;
    return (
      this.windows[this.windowKey] ?? [black, this.shown?.kind === 'frame' ? FRAME_HEADROOM * white : white]
    );
  }

  set window(range: Range) {
    if (range[1] > range[0]) this.windows[this.windowKey] = range;
  }

  /** Dragging to the right widens the window, and dragging down darkens the image. */
  dragWindow(right: number, down: number): void {
    const [black, white] = this.window;
    const centre = (black + white) / 2 + (down * (white - black)) / 400;
    const half = ((white - black) / 2) * Math.exp(right / 250);
    this.window = [centre - half, centre + half];
  }

  resetWindow(): void {
    this.windows = {};
  }

  /** `source` is `frame`, `mean` or the id of an anatomy series. */
  show(source: string): void {
    const ofPet = source === 'frame' || source === 'mean';
    this.doc.view.anatomyId = ofPet ? null : source;
    this.showsFrame = source === 'frame';
    this.playing &&= this.showsFrame;
  }

  stepFrame(by: number): void {
    if (this.showsFrame)
      this.frame = Math.max(0, Math.min(this.doc.timing.frameIndices.length - 1, this.frame + by));
    this.show('frame');
  }

  togglePlaying(): void {
    this.show('frame');
    this.playing = !this.playing;
  }
}
