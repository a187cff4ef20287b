// The flow: a card for each service, and an arc for each pair of which one consumes what the other emits.

import { h, svg } from "../lib/dom.js";
import { compact, plural, rate, sum } from "../lib/format.js";
import { isOut, isUndo } from "../lib/status.js";

const width = 1400;
const height = 104;

/** traced is the type of event to pick out, if any, and trace sets it. */
export function diagram({ services }, rateOf, traced, trace) {
  const isObserver = (service) => service.name === "tracker";
  const row = services.filter((service) => !isObserver(service));
  const band = (undo) => arcs(row, links(row, undo), undo, rateOf, traced);
  return [
    h("div", { class: "diagram-frame" }, h("div", { class: `diagram ${traced ? "tracing" : ""}`, style: `--services:${row.length}` },
      band(false),
      h("div", { class: "services" }, row.map((service) => card(service, row, rateOf, traced, trace))),
      band(true))),
    services.filter(isObserver).map((service) =>
      h("div", { class: `observer ${condition(service)}` }, h("h3", null, service.name), h("span", null, `watches all ${service.consumes.length} topics`), vitals(service))),
  ];
}

function links(row, undo) {
  return row.flatMap((producer, from) => row.flatMap((consumer, to) => {
    const types = producer.emits.filter((type) => isUndo(type) === undo && consumer.consumes.includes(type));
    return from !== to && types.length > 0 ? [{ from, to, types }] : [];
  }));
}

// Each end gets a place of its own on its card, ordered so that arcs nest rather than cross.
function port(row, all, link, at) {
  const reach = (l) => (l.from === at ? l.to : l.from) - at;
  const rank = (l) => Math.sign(reach(l)) * (100 - Math.abs(reach(l)) + (l.from < l.to ? 0.5 : 0));
  const here = all.filter((l) => l.from === at || l.to === at).sort((a, b) => rank(a) - rank(b));
  const column = width / row.length;
  return column * (at + 0.5) + (here.indexOf(link) - (here.length - 1) / 2) * Math.min(22, (0.75 * column) / here.length);
}

function arcs(row, all, undo, rateOf, traced) {
  const y = (rise) => (undo ? rise : height - rise);
  const longest = Math.max(...all.map(({ from, to }) => Math.abs(to - from)));
  return svg("svg", { class: `arcs ${undo ? "undo" : "accent"}`, viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, all.map((link) => {
    const [start, end] = [link.from, link.to].map((at) => port(row, all, link, at));
    const rise = 22 + (height - 14) * ((Math.abs(end - start) * row.length) / width / longest) ** 0.75;
    const curve = `M${start} ${y(0)} C${start} ${y(rise)} ${end} ${y(rise)} ${end} ${y(6)}`;
    const perSecond = sum(link.types, rateOf);
    return svg("g", { class: `${perSecond > 0 ? "flowing" : ""} ${link.types.includes(traced) ? "traced" : ""}`, style: `--weight:${1.2 + Math.min(1.6, Math.log10(1 + perSecond))}` },
      svg("title", null, `${row[link.from].name} to ${row[link.to].name}, ${rate(perSecond)}: ${link.types.join(", ")}`),
      svg("path", { class: "line", d: curve }),
      svg("path", { class: "pulse", d: curve }),
      svg("path", { class: "head", d: `M${end - 4.5} ${y(8)} L${end} ${y(0)} L${end + 4.5} ${y(8)}Z` }));
  }));
}

function condition(service) {
  if (isOut(service)) return "bad";
  return service.stuck > 0 || service.deadLetters > 0 ? "warn" : "good";
}

function vitals(service) {
  return h("div", { class: "vitals" },
    isOut(service) && h("b", null, "down"),
    h("span", { title: "Records that it has yet to read" }, "lag ", service.lag === undefined ? "?" : compact(service.lag)),
    service.stuck > 0 ? h("a", { href: "#/stuck" }, `${compact(service.stuck)} stuck`) : service.sagas > 0 && h("span", null, `${compact(service.sagas)} waiting`),
    service.deadLetters > 0 && h("a", { href: "#/dead-letters" }, `${compact(service.deadLetters)} dead`));
}

function card(service, row, rateOf, traced, trace) {
  const list = (undo) => h("ul", { class: undo ? "undo" : "accent" }, service.emits.filter((type) => isUndo(type) === undo).map((type) => {
    const consumers = row.filter((other) => other.consumes.includes(type)).map((other) => other.name);
    const [on, off] = [() => trace(type), () => trace(undefined)];
    return h("li", {
      class: `${rateOf(type) > 0 ? "flowing" : ""} ${type === traced ? "traced" : ""}`, tabindex: 0,
      title: `${type}: ${consumers.length > 0 ? `read by ${consumers.join(", ")}` : "no step waits for it"}`,
      onpointerenter: on, onfocus: on, onpointerleave: off, onblur: off,
    }, h("span", null, type), rateOf(type) > 0 && h("b", null, rate(rateOf(type))));
  }));
  return h("section", { class: `service ${condition(service)} ${service.consumes.includes(traced) ? "traced" : ""}`, "data-key": service.name },
    h("header", null, h("h3", { title: service.replicas !== undefined && plural(service.replicas, "replica") }, service.name), vitals(service)),
    service.emits.length > 0 ? [list(false), list(true)] : h("p", null, "Emits nothing. It reads ", service.consumes.join(", "), "."));
}
