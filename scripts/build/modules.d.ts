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
