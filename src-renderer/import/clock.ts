const DAY_SEC = 86_400;

const secondsOfDay = (time: string) => Date.parse(`1970-01-01T${time}Z`) / 1000;

/** The time of day, as `hh:mm:ss`, some seconds after `timeZero`. */
export const clockAt = (timeZero: string, seconds: number) =>
  new Date(1000 * Math.round(secondsOfDay(timeZero) + seconds)).toJSON()?.slice(11, 19) ?? '';

/** The seconds from `timeZero` to a time on the nearest day, since a scan may follow an injection before midnight. */
export function secondsAt(timeZero: string, time: string): number {
  const seconds = secondsOfDay(time) - secondsOfDay(timeZero);
  return seconds - DAY_SEC * Math.round(seconds / DAY_SEC);
}
