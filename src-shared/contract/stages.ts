/** The path of a scan. It is reviewed once its report is signed, and sent once an archive has stored that report. */
export const STAGES = ['imported', 'aligned', 'regions', 'fitted', 'reviewed', 'sent'] as const;
export type Stage = (typeof STAGES)[number];

export const STAGE_TITLES: Record<Stage, string> = {
  imported: 'Imported',
  aligned: 'Aligned',
  regions: 'Regions',
  fitted: 'Fitted',
  reviewed: 'Reviewed',
  sent: 'Sent',
};
