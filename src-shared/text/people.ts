// Names, dates and times, as the window and the report write them.

/** `Doe^Jane^Ann` reads `Doe, Jane Ann`. A name that is given in several scripts is shown in all. */
export function personName(name: string): string {
  const spellings = (name.includes('^') ? name.split('=') : [name]).map((spelling) => {
    const [family, ...given] = spelling.split('^');
    return [family, given.filter(Boolean).join(' ')].filter(Boolean).join(', ');
  });
  return spellings.filter(Boolean).join(' · ');
}

/** From DICOM's `YYYYMMDD`. The order year, month, day cannot be misread. */
export const formatDate = (date: string) => date.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');

/** An ISO timestamp as local `YYYY-MM-DD hh:mm`. */
export const formatMoment = (timestamp: string) =>
  new Date(timestamp).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' });
