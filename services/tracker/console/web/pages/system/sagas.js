// The tracker's lists: all sagas, and those that are stuck.

import { path, remove, withQuery } from "../../lib/api.js";
import { count, duration, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { isOperator } from "../../lib/session.js";
import { flow, useStatus } from "../../lib/status.js";
import { between } from "../../lib/time.js";
import { Action, Dialog } from "../../ui/dialog.js";
import { Field, Filters } from "../../ui/form.js";
import { bookingLink, customerLink, shows } from "../../ui/links.js";
import { badge, code, Heading, Panel, text, tile, tiles, when } from "../../ui/parts.js";
import { List } from "../../ui/table.js";

const tones = { STARTED: "busy", WAITING: "busy", COMPENSATING: "warn", MANUAL_REVIEW: "warn", COMPLETED: "good", FAILED: "bad", CANCELLED: "plain" };

export const sagaBadges = (saga) => [badge(tones[saga.state], words(saga.state)), saga.stuck && badge("warn", "Stuck")];

export const took = (saga) => duration(Math.max(0, between(saga.startedAt, saga.lastEventAt)));

const SagaList = ({ columns, ...props }) => html`
  <${List} url="/sagas" keyOf=${(s) => s.bookingId} ...${props} columns=${[
    ["Booking", (s) => bookingLink(s.bookingId)],
    ["State", sagaBadges],
    ["Customer", (s) => customerLink(s.userId)],
    ["Show", (s) => shows(s.slotIds ?? []), "lead"],
    ...columns,
  ]} />`;

export function SagasPage({ route, query }) {
  const { q, state, waitingOn, reason } = query;
  const parties = new Set([...flow.services.map(({ name }) => name), "customer", "places", "operator", "publisher", waitingOn].filter(Boolean));
  return html`
    <${Heading} title="Sagas" summary="Each booking's way through the services, newest first." />
    <${Filters} route=${route} query=${query}>
      <${Field} name="q" label="Booking, customer or show id" maxlength="200" />
      <${Field} name="state" label="State" options=${[["", "Any"], ...Object.keys(tones).map((s) => [s, words(s)])]} />
      <${Field} name="waitingOn" label="Waiting on" options=${[["", "Any"], ...[...parties].map((party) => [party, party])]} />
      <${Field} name="reason" label="Reason" placeholder="SOLD_OUT" read=${(typed) => typed.toUpperCase().replaceAll(" ", "_")} />
    <//>
    <${Panel}>
      <${SagaList} query=${{ q, state, waitingOn, reason }} none="No saga matches." columns=${[
        ["Why", (s) => (s.waitingOn ? ["waiting on ", text(s.waitingOn)] : s.reason && code(s.reason)), "unbroken"],
        ["Took", (s) => !s.waitingOn && took(s), "number"],
        ["Started", (s) => when(s.startedAt), "number"],
      ]} />
    <//>`;
}

export function StuckPage() {
  const system = useStatus();
  const culprit = ({ on, stuck }) => stuck > 0 &&
    tile(`Waiting on ${on}`, `${count(stuck)}${system.activity.capped ? "+" : ""}`, diagnose(system, on), { kind: "warn", to: withQuery("/sagas", { waitingOn: on }) });
  return html`
    <${Heading} title="Stuck" summary="Unfinished sagas that have been silent for too long. They go on by themselves once the cause is mended." />
    ${system?.stuck > 0 && tiles(system.waiting.map(culprit))}
    <${Panel}>
      <${SagaList} query=${{ stuck: true }} none="Nothing is stuck." columns=${[
        ["Waiting on", (s) => html`<b>${s.waitingOn}</b>`],
        ["Last event", (s) => when(s.lastEventAt), "number"],
        isOperator() && ["Actions", (s) => html`<${Action} opens=${DismissDialog} props=${{ id: s.bookingId }}>Dismiss<//>`, "buttons"],
      ]} />
    <//>`;
}

function diagnose({ services }, party) {
  const service = services.find(({ name }) => name === party);
  if (!service) return party === "publisher" ? "an event came for a booking that was never requested" : "it has not answered";
  if (service.recall) return "it waits for its database to be recalled";
  if (service.down) return "it is down: start it";
  if (service.deadLetters > 0) return "it has dead letters: retry them";
  return service.lag > 0 ? `it is ${count(service.lag)} records behind` : "it is running: read its log";
}

const DismissDialog = ({ id }) => html`
  <${Dialog} title="Dismiss this saga?" verb="Dismiss" danger send=${() => remove(path`/sagas/${id}`).then(() => "The saga is dismissed.")}
    explain="The tracker deletes its timeline and stops listing it until it has a new event. The booking itself does not change, and whatever it holds stays held." />`;
