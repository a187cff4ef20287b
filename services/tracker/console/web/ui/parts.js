// The small pieces that pages are made of.

import { html } from "../lib/html.js";
import { ago, dateTime } from "../lib/time.js";

export const Heading = ({ title, summary, children }) => html`
  <div class="heading">
    <div><h1>${title}</h1>${summary && html`<p>${summary}</p>`}</div>
    <div class="actions">${children}</div>
  </div>`;

export const Panel = ({ title, aside, children }) => html`
  <section class="panel">
    ${title && html`<header><h2>${title}</h2><div class="aside">${aside}</div></header>`}
    ${children}
  </section>`;

/** tabs are [address, title, isCurrent]. */
export const Tabs = ({ label, tabs }) => html`
  <nav class="tabs" aria-label=${label}>
    ${tabs.map(([to, title, isCurrent]) => html`<a href="#${to}" aria-current=${isCurrent ? "page" : undefined}>${title}</a>`)}
  </nav>`;

/** Shows children(value) of what useLoad gave. While loading fails, the last value stays under a notice. */
export const Loaded = ({ from: { value, problem }, children }) => html`
  ${problem && html`<p class="notice bad" role="alert">${problem.message}${value !== undefined && " This is its last answer."}</p>`}
  ${value !== undefined ? children(value) : !problem && html`<p class="empty loading">Loading…</p>`}`;

export const empty = (content) => html`<p class="empty">${content}</p>`;

export const notice = (tone, ...content) => html`<p class="notice ${tone}">${content}</p>`;

/** A notice with buttons. */
export const prompt = (tone, what, buttons) => html`<div class="notice cover ${tone}"><span>${what}</span><span class="actions">${buttons}</span></div>`;

export const link = (to, content, kind) => html`<a href="#${to}" class=${kind}>${content}</a>`;

export const badge = (tone, label) => html`<span class="badge ${tone}">${label}</span>`;

/** Users' text. It is isolated, so that its right-to-left marks cannot reorder what is around it. */
export const text = (value) => value && html`<bdi>${value}</bdi>`;

export const code = (value) => html`<code>${value}</code>`;

/** An event's name, which breaks between its words where it does not fit. */
export const breakable = (type) => type.split(/(?=[A-Z])/).map((word) => html`${word}<wbr />`);

/** A second, quieter line. */
export const detail = (...content) => content.some(Boolean) && html`<small class="detail">${content}</small>`;

/** The API writes who did something as user:NAME or key:NAME. */
export const actorName = (actor) => text(actor?.replace(/^key:(.*)/s, "the $1 key").replace(/^user:/, ""));

export const by = (actor) => actor && [" by ", actorName(actor)];

export const when = (time) => html`<time datetime=${time} title=${dateTime(time)}>${ago(time)}</time>`;

export const tile = (label, value, note, { kind = "", to } = {}) => html`
  <${to ? "a" : "div"} class="tile ${kind}" href=${to && `#${to}`}><span>${label}</span><strong>${value}</strong><small>${note}</small><//>`;

export const tiles = (...all) => html`<div class="tiles">${all}</div>`;

/** Pairs of a name and a value. Those with no value are left out. */
export const facts = (pairs, kind = "facts") => html`
  <dl class=${kind}>
    ${pairs.map(([name, value, rowKind]) => (value || value === 0) && html`<div class=${rowKind}><dt>${name}</dt><dd>${value}</dd></div>`)}
  </dl>`;

/** A bar of parts, each [tone, size], of a whole. */
export const meter = (whole, ...parts) => html`
  <span class="meter" aria-hidden="true">
    ${parts.map(([tone, size]) => html`<i class=${tone} style="width:${(100 * Number(size)) / Number(whole || 1)}%" />`)}
  </span>`;
