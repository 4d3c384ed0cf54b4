// What every report is made of.
import type { Problem } from '#shared/contract/problem';
import type { Fault } from '#shared/contract/remedy';
import { inCommandLineWords } from '#shared/contract/remedy-options';
import { html, type Markup } from '#shared/text/html';
import { marginStyle, STYLE } from './style';

/** What stands in the margins of every printed page, beside its number. */
export interface Margins {
  subject: string;
  study: string;
  standing: string;
}

/** `kind` is `words` for cells that are not numbers. */
export const table = (headings: readonly string[], rows: readonly (readonly string[])[], kind = '') =>
  html`<table class="${kind}">
    <thead>
      <tr>
        ${headings.map((heading) => html`<th>${heading}</th>`)}
      </tr>
    </thead>
    ${rows.map(
      (row) =>
        html`<tr>
          ${row.map((cell) => html`<td>${cell}</td>`)}
        </tr>`,
    )}
  </table>`;

export const factList = (entries: Record<string, string | null | undefined>) =>
  html`<dl>
    ${Object.entries(entries).map(
      ([term, value]) =>
        html`<dt>${term}</dt>
          <dd>${value || 'not stated'}</dd>`,
    )}
  </dl>`;

export function checkList(
  problems: readonly Problem[],
  inWords: (fault: Fault) => string = inCommandLineWords,
): Markup {
  const ordered = problems.toSorted((a, b) => Number(a.severity === 'note') - Number(b.severity === 'note'));
  return html`<ul class="checks">
    ${ordered.map(({ severity, ...fault }) => html`<li class="${severity}">${severity !== 'note' && html`<b>${severity === 'error' ? 'Error' : 'Warning'}: </b>`}${inWords(fault)}</li>`)}
  </ul>`;
}

/** One self-contained page. It runs no script and loads nothing. */
export const page = (
  heading: string,
  body: Markup,
  margins: Margins = { subject: heading, study: '', standing: '' },
) =>
  html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta
          http-equiv="Content-Security-Policy"
          content="default-src 'none'; img-src data:; style-src 'unsafe-inline'"
        />
        <meta name="viewport" content="width=device-width" />
        <title>Voxkin report</title>
        ${STYLE} ${marginStyle(margins.subject, margins.study, margins.standing)}
      </head>
      <body>
        <h1>${heading}</h1>
        <div class="quiet">
          Made with Voxkin, which is research software and not a certified medical device.
        </div>
        ${body}
      </body>
    </html>`.text;
