// The pieces that pages are made of.

import { path, withQuery } from "./api.js";
import { h } from "./dom.js";
import { ago, dateTime, words } from "./format.js";

export const heading = (title, summary, ...actions) =>
  h("div", { class: "heading" }, h("div", null, h("h1", null, title), summary && h("p", null, summary)), h("div", { class: "actions" }, actions));

export const panel = (title, aside, ...content) =>
  h("section", { class: "panel" }, title && h("header", null, h("h2", null, title), h("div", { class: "aside" }, aside)), content);

export const empty = (text) => h("p", { class: "empty" }, text);

export const notice = (tone, ...content) => h("p", { class: `notice ${tone}` }, content);

export const button = (label, onclick, kind = "") => h("button", { type: "button", class: kind, onclick }, label);

export const link = (to, ...content) => h("a", { href: `#${to}` }, content);

export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

const tones = {
  COMPLETED: "good", CONFIRMED: "good", STARTED: "busy", PENDING: "busy",
  COMPENSATING: "warn", MANUAL_REVIEW: "warn", FAILED: "bad", CANCELLED: "plain",
};

export const stateBadge = (state) => badge(tones[state], words(state));

/** Users' text. It is isolated, so that its right-to-left marks cannot reorder what is around it. */
export const text = (value) => h("bdi", null, value);

export const code = (value) => h("code", null, value);

// The start of an id is its time, which a sale's bookings share.
export const sagaLink = (id) => h("a", { href: path`#/sagas/${id}`, class: "id", title: id }, `…${id.slice(-12)}`);

export const slotLink = (id) => id && link(path`/slots/${id}`, text(id));

export const walletLink = (id) => id && link(path`/wallets/${id}`, text(id));

export const when = (time) => h("time", { datetime: time, title: dateTime(time) }, ago(time));

export function tile(label, value, detail, { tone = "", to } = {}) {
  return h(to ? "a" : "div", { class: `tile ${tone}`, href: to && `#${to}` }, h("span", null, label), h("strong", null, value), h("small", null, detail));
}

export const tiles = (...all) => h("div", { class: "tiles" }, all);

/** Pairs of a name and a value. Those with no value are left out. */
export const facts = (pairs) => h("dl", { class: "facts" }, pairs.map(([name, value]) => (value || value === 0) && h("div", null, h("dt", null, name), h("dd", null, value))));

/** A bar of parts, each [tone, size], of a whole. */
export const meter = (whole, ...parts) =>
  h("span", { class: "meter", "aria-hidden": "true" }, parts.map(([tone, size]) => h("i", { class: tone, style: `width:${(100 * size) / (whole || 1)}%` })));

/** Each column is [title, cell, class]. On a phone, each row becomes a card. */
export function table(items, keyOf, columns) {
  return h("table", null,
    h("thead", null, h("tr", null, columns.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title)))),
    h("tbody", null, items.map((item) =>
      h("tr", { "data-key": keyOf(item) }, columns.map(([title, cell, kind]) => h("td", { "data-title": title, class: kind }, h("div", null, cell(item))))))));
}

/** A page of a list as a table, with links to the next page and the first. */
export function pagedTable({ route, query }, page, whenEmpty, keyOf, columns) {
  return [
    page.items.length > 0 ? table(page.items, keyOf, columns) : empty(page.nextCursor ? "Nothing so far. There is more to look through." : whenEmpty),
    (query.cursor || page.nextCursor) && h("nav", { class: "pager", "aria-label": "Pages" },
      query.cursor && link(withQuery(route, { ...query, cursor: "" }), "← First page"),
      page.nextCursor && link(withQuery(route, { ...query, cursor: page.nextCursor }), "Next page →")),
  ];
}

export const pageSize = 50;
