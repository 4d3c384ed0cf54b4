// A moment is seconds since 1970 on the scanner's wall clock, which has no time zone.
export const DAY_SEC = 86_400;

/** Reads TM, also in the old spelling with colons. */
export function parseTime(text: string): number | null {
  const match = /^(\d\d)(\d\d)?(\d\d(?:\.\d*)?)?$/.exec(text.replaceAll(':', ''));
  return match && Number(match[1]) * 3600 + Number(match[2] ?? 0) * 60 + Number(match[3] ?? 0);
}

/** Reads DA, also in the old spelling with dots. */
export function parseDate(text: string): number | null {
  const match = /^(\d{4})[.-]?(\d\d)[.-]?(\d\d)$/.exec(text);
  return match && Date.UTC(Number(match[1]), Number(match[2]) - 1, Number(match[3])) / 1000;
}

const zoneSec = (zone: string) => (zone[0] === '-' ? -1 : 1) * (parseTime(zone.slice(1)) ?? 0);

/** Reads DT. An offset in it is undone only where the object states its own, as `localZone`. */
export function parseDateTime(text: string, localZone: string): number | null {
  const [, date = '', time = '', zone] = /^(\d{8})([\d.]{4,})([+-]\d{4})?$/.exec(text) ?? [];
  const [daySec, timeSec] = [parseDate(date), parseTime(time)];
  if (daySec === null || timeSec === null) return null;
  return daySec + timeSec + (zone && localZone ? zoneSec(localZone) - zoneSec(zone) : 0);
}

/** The same time of day as `moment`, on the day that brings it closest to `anchor`. */
export const onNearestDay = (moment: number, anchor: number) =>
  moment + Math.round((anchor - moment) / DAY_SEC) * DAY_SEC;
