// A saga's events from top to bottom, each in its producer's lane and joined to the one that it follows.

import { get, path, stringify } from "../../lib/api.js";
import { duration, plural } from "../../lib/format.js";
import { html, useState } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { money } from "../../lib/money.js";
import { flow, isUndo } from "../../lib/status.js";
import { between, clock } from "../../lib/time.js";
import { breakable, by, code, empty, facts, Loaded, Panel, text } from "../../ui/parts.js";
import { sagaBadges, took } from "./sagas.js";

export function Saga({ id }) {
  const loaded = useLoad(() => get(path`/sagas/${id}`), [], 1500);
  const saga = loaded.value;
  const standing = saga && [sagaBadges(saga), !saga.waitingOn && `Finished in ${took(saga)}`];
  return html`
    <${Panel} title="Through the services" aside=${standing}>
      ${loaded.problem?.missing ? empty("The tracker has no timeline for it.") : html`<${Loaded} from=${loaded}>${() => html`<${Steps} saga=${saga} />`}<//>`}
    <//>`;
}

const startsAnUndo = (events, event) => isUndo(event.type) && !isUndo(events.find((e) => e.eventId === event.after)?.type);

function Steps({ saga }) {
  const [chosenId, choose] = useState();
  const { events = [] } = saga;
  const chosen = events.find((e) => e.eventId === chosenId) ?? events.findLast((e) => saga.reason && startsAnUndo(events, e)) ?? events.at(-1);
  function show(event) {
    choose(event.eventId);
    document.querySelector(".payload").scrollIntoView({ block: "nearest" }); // on a phone it is beneath the timeline
  }
  return html`
    <div class="split">
      <${Timeline} saga=${saga} events=${events} chosen=${chosen} choose=${show} />
      ${chosen && html`<${Payload} event=${chosen} />`}
    </div>`;
}

function Timeline({ saga: { waitingOn, lastEventAt }, events, chosen, choose }) {
  const involved = new Set([...events.map((e) => e.service), waitingOn]);
  const lanes = [...new Set(["publisher", ...flow.services.map((s) => s.name), ...involved])].filter((name) => name && involved.has(name));
  const laneOf = (service) => lanes.indexOf(service);
  const rows = events.length + (waitingOn ? 1 : 0);
  const earlier = (event) => events.findIndex((e) => e.eventId === event.after);
  const tone = (event) => (isUndo(event.type) ? "undo" : "accent");
  const steps = events.map((event) => (earlier(event) < 0 ? null : between(events[earlier(event)].occurredAt, event.occurredAt)));
  const longest = Math.max(1, ...steps);

  // The drawing has one unit for each lane and each row, and is stretched over them.
  function join(kind, fromRow, toRow, toService) {
    const [x1, y1, x2, y2] = [laneOf(events[fromRow].service), fromRow, laneOf(toService), toRow].map((n) => n + 0.5);
    return html`<path class=${kind} d="M${x1} ${y1} C${x1} ${y1 + 0.75} ${x2} ${y1 + 0.25} ${x2} ${y1 + 1} V${y2}" />`;
  }
  const dot = (service) => html`<span class="track"><i style="grid-column:${laneOf(service) + 1}" /></span>`;
  return html`
    <div class="timeline" style="--lanes:${lanes.length}">
      <div class="lanes" aria-hidden="true">${lanes.map((name) => html`<span>${name}</span>`)}</div>
      <div class="rows">
        <svg viewBox="0 0 ${lanes.length} ${rows}" preserveAspectRatio="none" aria-hidden="true">
          ${lanes.map((_, i) => html`<path class="lane" d="M${i + 0.5} 0 V${rows}" />`)}
          ${events.map((event, row) => earlier(event) >= 0 && join(tone(event), earlier(event), row, event.service))}
          ${waitingOn && events.length > 0 && join("warn", events.length - 1, events.length, waitingOn)}
        </svg>
        ${events.map((event, row) => html`
          <button key=${event.eventId} type="button" class="row ${tone(event)}" aria-pressed=${event === chosen} onClick=${() => choose(event)}>
            ${dot(event.service)}
            <span class="name">
              <b>${breakable(event.type)}</b><span class="unseen"> from ${event.service} </span>${startsAnUndo(events, event) && event.payload?.reason && code(event.payload.reason)}
            </span>
            ${stepTime(steps[row], longest, event)}
          </button>`)}
        ${waitingOn && html`
          <div class="row warn waiting">
            ${dot(waitingOn)}
            <span class="name"><b>Waiting on ${waitingOn}</b></span>
            <span class="step">${duration(Math.max(0, between(lastEventAt, Date.now())))}</span>
          </div>`}
      </div>
    </div>`;
}

function stepTime(ms, longest, event) {
  if (ms === null) return html`<span class="step">${clock(event.occurredAt)}</span>`;
  if (ms < 0) return html`<span class="step" title="Its producer's clock is at least ${duration(-ms)} behind">clock skew</span>`;
  return html`<span class="step" title="Since the event that it follows"><i style="--share:${ms / longest}" /><span>+${duration(ms)}</span></span>`;
}

const amounts = ["subtotal", "totalDiscount", "discountedSubtotal", "refund", "charged", "captured", "disputed", "loss"];

function Payload({ event: { type, service, actor, payload } }) {
  function show(name, value) {
    if (amounts.includes(name)) return money(value, payload.currency);
    if (typeof value[0] === "object") return `${plural(value.length, "entry", "entries")}, in the JSON below`;
    return typeof value === "object" ? stringify(value) : String(value);
  }
  const isSet = (value) => Boolean(value) && (typeof value !== "object" || Object.keys(value).length > 0);
  return html`
    <div class="payload">
      <header><h3>${type}</h3><span class="aside">from ${service}${by(actor)}</span></header>
      ${!payload ? empty("The payload cannot be decoded while the schema registry is away.") : html`
        ${facts(Object.entries(payload).reverse().filter(([, value]) => isSet(value)).map(([name, value]) => [name, text(show(name, value))]))}
        <details><summary>As JSON</summary><pre tabindex="0">${stringify(payload, 2)}</pre></details>`}
    </div>`;
}
