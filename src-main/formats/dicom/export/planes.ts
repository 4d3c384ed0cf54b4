import { InputError } from '#shared/contract/problem';
import {
  affineFromColumns,
  column,
  compose,
  cross,
  dot,
  eachAxis,
  invert,
  spacingMm,
  swapRasLps,
  transform,
  type Grid,
} from '#shared/imaging/grid';
import { anatomicalAxes, transaxialGrid } from '#shared/imaging/orientation';
import { decimal, newUid, type Dataset } from '../encode';
import { code, type Subject } from './composite';

/** The same voxels as viewers expect them: rows to the patient's left, columns to the back, slices upwards. */
export function axialGrid(grid: Grid): Grid {
  const { size, voxelToRas } = transaxialGrid(grid);
  const signs = eachAxis((axis) => [-1, -1, 1][axis] * Math.sign(voxelToRas[axis][axis]));
  const flips = affineFromColumns(
    ...eachAxis((axis) => eachAxis((row) => (row === axis ? signs[axis] : 0))),
    eachAxis((axis) => (signs[axis] < 0 ? size[axis] - 1 : 0)),
  );
  return { size, voxelToRas: compose(voxelToRas, flips) };
}

export function planeGeometry(grid: Grid) {
  const toLps = swapRasLps(grid.voxelToRas);
  const spacing = spacingMm(grid);
  const alongRow = eachAxis((row) => toLps[row][0] / spacing[0]);
  const downColumn = eachAxis((row) => toLps[row][1] / spacing[1]);
  if (Math.abs(dot(alongRow, downColumn)) > 1e-3) {
    throw new InputError(
      "The image's rows and columns are not at right angles, which DICOM cannot describe.",
    );
  }
  const thickness = decimal(Math.abs(dot(column(toLps, 2), cross(alongRow, downColumn))));
  return {
    size: { Columns: grid.size[0], Rows: grid.size[1] },
    orientation: { ImageOrientationPatient: [...alongRow, ...downColumn].map(decimal) },
    measures: { PixelSpacing: [spacing[1], spacing[0]].map(decimal), SliceThickness: thickness },
    position: (k: number) => ({ ImagePositionPatient: transform(toLps, [0, 0, k]).map(decimal) }),
  };
}

export const references = (instances: Subject['origin']['instances']) =>
  [...new Map(instances.map((instance) => [instance.sopInstanceUid, instance])).values()].map((instance) => ({
    ReferencedSOPClassUID: instance.sopClassUid,
    ReferencedSOPInstanceUID: instance.sopInstanceUid,
  }));

/** The first frame's images that slice `k` of `grid` was made from. */
export function sourceImages({ origin, grid: source }: Subject, grid: Grid, k: number): Dataset[] {
  const sourceSlice = Math.round(
    transform(invert(source.voxelToRas), transform(grid.voxelToRas, [0, 0, k]))[2],
  );
  const isSliceBySlice = anatomicalAxes(source)[2] === 2;
  const instances = isSliceBySlice ? origin.instances.slice(sourceSlice, sourceSlice + 1) : origin.instances;
  return references(instances).map((reference) => ({
    ...reference,
    PurposeOfReferenceCodeSequence: code('121322', 'DCM', 'Source image for image processing operation'),
  }));
}

interface MultiFrame {
  /** For each frame, its slice, and the index and groups that it has beside its position. */
  frames: { k: number; outerIndex?: number; groups?: Dataset }[];
  sharedGroups: Dataset;
  derivation: Dataset[];
  /** The attribute that `outerIndex` counts. */
  outerDimension?: Dataset;
}

/** The functional groups, dimensions and references of an object with a frame for each slice. */
export function multiFrameAttributes(subject: Subject, grid: Grid, layout: MultiFrame): Dataset {
  const { size, orientation, measures, position } = planeGeometry(grid);
  const organisation = { DimensionOrganizationUID: newUid() };
  const byPosition = { DimensionIndexPointer: 0x00200032, FunctionalGroupPointer: 0x00209113 };
  const { seriesInstanceUid, instances } = subject.origin;
  const slices = [...new Set(layout.frames.map(({ k }) => k))].sort((a, b) => a - b);
  const sourcesOf = new Map(slices.map((k) => [k, sourceImages(subject, grid, k)]));
  const used = new Set([...sourcesOf.values()].flat().map((image) => image.ReferencedSOPInstanceUID));
  return {
    ...size,
    InstanceNumber: 1,
    NumberOfFrames: layout.frames.length,
    ContentCreatorName: '',
    DimensionOrganizationSequence: [organisation],
    DimensionIndexSequence: [layout.outerDimension ?? [], byPosition]
      .flat()
      .map((pointers) => ({ ...organisation, ...pointers })),
    ...(used.size && {
      ReferencedSeriesSequence: [
        {
          SeriesInstanceUID: seriesInstanceUid,
          ReferencedInstanceSequence: references(
            instances.filter(({ sopInstanceUid }) => used.has(sopInstanceUid)),
          ),
        },
      ],
    }),
    SharedFunctionalGroupsSequence: [
      {
        PlaneOrientationSequence: [orientation],
        PixelMeasuresSequence: [{ ...measures, SpacingBetweenSlices: measures.SliceThickness }],
        ...layout.sharedGroups,
      },
    ],
    PerFrameFunctionalGroupsSequence: layout.frames.map(({ k, outerIndex, groups }) => ({
      PlanePositionSequence: [position(k)],
      FrameContentSequence: [{ DimensionIndexValues: [outerIndex ?? [], slices.indexOf(k) + 1].flat() }],
      ...(used.size && {
        DerivationImageSequence: [
          { DerivationCodeSequence: layout.derivation, SourceImageSequence: sourcesOf.get(k) },
        ],
      }),
      ...groups,
    })),
  };
}
