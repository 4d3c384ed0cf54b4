declare module '*?assemblyscript' {
  /** The compiled WebAssembly module, a byte per entry. */
  const bytes: number[];
  export default bytes;
}

declare module '*?thread' {
  /** The module and all it imports as one script, for `new Worker(source, { eval: true })`. */
  const source: string;
  export default source;
}

declare module 'jstat' {
  const jStat: {
    /** The regularised incomplete beta function. */
    ibeta(x: number, a: number, b: number): number;
    normal: { inv(probability: number, mean: number, sd: number): number };
    studentt: { inv(probability: number, degrees: number): number };
    centralF: { inv(probability: number, numerator: number, denominator: number): number };
  };
  export default jStat;
}
