/** How long work reports its progress, and is cancelled. */
export interface JobOptions {
  signal?: AbortSignal;
  /** `fraction` runs from 0 to 1 within each stage. */
  onProgress?: (stage: string, fraction: number) => void;
}
