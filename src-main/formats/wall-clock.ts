/** Spells seconds since 1970, on a clock without a time zone, as `Acquisition.timeZero` does. */
export function wallClock(momentSec: number): { date: string; time: string } {
  const [date, time] = new Date(Math.round(momentSec * 1000)).toISOString().split('T');
  return { date, time: time.replace(/(\.000)?Z$/, '') };
}
