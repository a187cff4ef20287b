// The one way to show rows.

import { pages, withQuery } from "../lib/api.js";
import { html, useState } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { empty, Loaded } from "./parts.js";

/** Each column is [title, cell, class], or false to leave it out. On a phone, each row becomes a card. */
export function Table({ rows, keyOf = (row) => row.id, columns, none }) {
  if (rows.length === 0) return empty(none);
  const shown = columns.filter(Boolean);
  return html`
    <table>
      <thead><tr>${shown.map(([title, , kind]) => html`<th scope="col" class=${kind}><span>${title}</span></th>`)}</tr></thead>
      <tbody>
        ${rows.map((row) => html`
          <tr key=${keyOf(row)}>${shown.map(([title, cell, kind]) => html`<td data-title=${title} class=${kind}><div>${cell(row)}</div></td>`)}</tr>`)}
      </tbody>
    </table>`;
}

/** Reads a list of the API a page at a time, and shows children(items). `complete` may add to a page's items. */
export const Pages = (props) => html`<${PagesOf} key=${withQuery(props.url, props.query)} ...${props} />`;

function PagesOf({ url, query, size = 25, complete = (items) => items, children }) {
  const [cursors, setCursors] = useState([]);
  const loaded = useLoad(async (soFar) => {
    let found = { items: [] };
    for await (const { items, nextCursor } of pages(url, { ...query, cursor: cursors.at(-1) }, size)) {
      found = { items: [...found.items, ...(await complete(items))], nextCursor };
      if (!soFar(found)) break;
    }
    return found;
  }, cursors);
  const next = !loaded.partial && loaded.value?.nextCursor;
  const turn = (label, allowed, to) => html`<button type="button" aria-disabled=${!allowed} onClick=${() => allowed && setCursors(to)}>${label}</button>`;
  return html`
    <${Loaded} from=${loaded}>${({ items }) => (items.length > 0 || !loaded.partial) && children(items)}<//>
    ${loaded.partial && empty("Still looking…")}
    ${(cursors.length > 0 || next) && html`
      <div class="pager">${turn("Previous", cursors.length > 0, cursors.slice(0, -1))}${turn("Next", Boolean(next), [...cursors, next])}</div>`}`;
}

/** A list of the API as a table. */
export const List = ({ url, query, size, complete, ...table }) => html`
  <${Pages} ...${{ url, query, size, complete }}>${(rows) => html`<${Table} rows=${rows} ...${table} />`}<//>`;
