export interface Series {
  label: string;
  x: readonly number[];
  y: readonly number[];
  style: 'points' | 'line' | 'dashed';
  colour: string;
  /** Points that are drawn open, because they take no part in the fit. */
  hollow?: (at: number) => boolean;
  /** A point's tooltip and accessible name. */
  name?: (at: number) => string;
  /** Makes the points buttons. */
  onpick?: (at: number) => void;
}

/** A vertical line that can be moved from one of `stops` to another. */
export interface Marker {
  label: string;
  stops: readonly number[];
  at: number;
  text: (at: number) => string;
  onmove: (at: number) => void;
}

export const INK = { measured: '#58b7e8', model: '#e9b653', second: '#62c795', quiet: '#7c8999' };

export const finitePoints = ({ x, y }: Series) =>
  [...x.keys()].filter((at) => Number.isFinite(x[at] + y[at]));
