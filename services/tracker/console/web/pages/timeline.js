// A saga's events from top to bottom, each in its producer's lane and joined to the one that it follows.

import { h, svg } from "../lib/dom.js";
import { between, clock, duration } from "../lib/format.js";
import { code } from "../lib/parts.js";
import { flow, isUndo } from "../lib/status.js";

export function timeline(saga, chosen, choose) {
  const { events, waitingOn } = saga;
  const involved = new Set([...events.map((e) => e.service), waitingOn]);
  const lanes = ["publisher", ...flow.services.map((s) => s.name), "customer", "operator"].filter((name) => involved.has(name));
  const laneOf = (service) => lanes.indexOf(service);
  const rows = events.length + (waitingOn ? 1 : 0);
  const earlier = (event) => events.findIndex((e) => e.eventId === event.after);
  const tone = (event) => (isUndo(event.type) ? "undo" : "accent");
  const steps = events.map((event) => (earlier(event) < 0 ? null : between(events[earlier(event)].occurredAt, event.occurredAt)));
  const longest = Math.max(1, ...steps);

  // The drawing has one unit for each lane and each row, and is stretched over them.
  const join = (kind, fromRow, toRow, toService) => {
    const [x1, y1, x2, y2] = [laneOf(events[fromRow].service), fromRow, laneOf(toService), toRow].map((n) => n + 0.5);
    return svg("path", { class: kind, d: `M${x1} ${y1} C${x1} ${y1 + 0.75} ${x2} ${y1 + 0.25} ${x2} ${y1 + 1} V${y2}` });
  };
  const dot = (service) => h("span", { class: "track" }, h("i", { style: `grid-column:${laneOf(service) + 1}` }));

  return h("div", { class: "timeline", style: `--lanes:${lanes.length}` },
    h("div", { class: "lanes", "aria-hidden": "true" }, lanes.map((name) => h("span", null, name))),
    h("div", { class: "rows" },
      svg("svg", { viewBox: `0 0 ${lanes.length} ${rows}`, preserveAspectRatio: "none", "aria-hidden": "true" },
        lanes.map((_, i) => svg("path", { class: "lane", d: `M${i + 0.5} 0 V${rows}` })),
        events.map((event, row) => earlier(event) >= 0 && join(tone(event), earlier(event), row, event.service)),
        waitingOn && events.length > 0 && join("warn", events.length - 1, events.length, waitingOn)),
      events.map((event, row) =>
        h("button", { type: "button", class: `row ${tone(event)}`, "data-key": event.eventId, "aria-pressed": String(event === chosen), onclick: () => choose(event.eventId) },
          dot(event.service),
          h("span", { class: "name" }, h("b", null, event.type), h("span", { class: "unseen" }, ` from ${event.service} `),
            isUndo(event.type) && !isUndo(events[earlier(event)]?.type) && event.payload && code(event.payload.reason)),
          stepTime(steps[row], longest, event))),
      waitingOn && h("div", { class: "row warn waiting" },
        dot(waitingOn), h("span", { class: "name" }, h("b", null, `Waiting on ${waitingOn}`)),
        h("span", { class: "step" }, duration(Math.max(0, between(saga.lastEventAt, Date.now())))))));
}

function stepTime(ms, longest, event) {
  if (ms === null) return h("span", { class: "step" }, clock(event.occurredAt));
  if (ms < 0) return h("span", { class: "step", title: `Its producer's clock is at least ${duration(-ms)} behind` }, "clock skew");
  return h("span", { class: "step", title: "Since the event that it follows" }, h("i", { style: `--share:${ms / longest}` }), h("span", null, `+${duration(ms)}`));
}
