/** How one registration went, as a result keeps it. */
export interface RegistrationRecord {
  /** `labels` moved nothing: it is the check that given regions fit the scan as they lie. */
  kind: 'anatomy' | 'atlas-on-anatomy' | 'atlas-on-scan' | 'other-scan' | 'labels';
  verdict: 'good' | 'doubtful' | 'failed';
  /** From 0 to 1. Above 0.5 is good. */
  score: number;
  /** Sentences on what is wrong, worst first. */
  faults: string[];
}

export const REGISTRATION_TITLES: Record<RegistrationRecord['kind'], string> = {
  anatomy: 'Anatomy to scan',
  'atlas-on-anatomy': 'Atlas to anatomy',
  'atlas-on-scan': 'Atlas to scan',
  'other-scan': 'Other scan to this one',
  labels: 'Fit of the regions to the scan',
};

/**
 * What the atlas was laid on to give a scan its structures, if it was laid. That is the first such registration: any
 * other gave one group, or placed the template for a view.
 */
export const atlasRouteOf = (registrations: readonly RegistrationRecord[] = []) =>
  registrations.find(({ kind }) => kind === 'atlas-on-anatomy' || kind === 'atlas-on-scan')?.kind;
