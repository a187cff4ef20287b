import { call, list, path, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { between, count, duration, words } from "../lib/format.js";
import { ask, choice, field, form, submit, toast } from "../lib/forms.js";
import { live } from "../lib/live.js";
import { badge, button, code, heading, pagedTable, pageSize, panel, sagaLink, slotLink, stateBadge, tile, tiles, walletLink, when } from "../lib/parts.js";
import { isOut, status } from "../lib/status.js";

const states = ["STARTED", "COMPENSATING", "MANUAL_REVIEW", "COMPLETED", "FAILED", "CANCELLED"];

const idOf = (saga) => saga.bookingId;

const commonColumns = [
  ["Booking", (s) => sagaLink(s.bookingId)],
  ["State", (s) => [stateBadge(s.state), s.stuck && badge("warn", "Stuck")]],
  ["User", (s) => walletLink(s.userId)],
  ["Slot", (s) => slotLink(s.slotId)],
];

export function searchPage(place) {
  const { userId, slotId, state, reason, cursor } = place.query;
  function search({ bookingId, ...filter }) {
    location.hash = bookingId ? path`/sagas/${bookingId.trim()}` : withQuery("/sagas", { ...filter, reason: filter.reason.trim().toUpperCase() });
  }
  return [
    heading("Sagas", "One for each booking, newest first. Press / on any page to search."),
    form("panel inline", search,
      field("Booking id", "bookingId", { pattern: "\\s*[0-9a-fA-F\\-]{36}\\s*", title: "A whole UUID" }),
      field("User", "userId", { value: userId }),
      field("Slot", "slotId", { value: slotId }),
      choice("State", "state", [["", "Any"], ...states.map((s) => [s, words(s)])], state),
      field("Reason", "reason", { value: reason, placeholder: "SOLD_OUT" }),
      submit("Search")),
    live(place.signal, () => list("/sagas", { userId, slotId, state, reason, cursor }, pageSize), (page) =>
      panel(null, null, pagedTable(place, page, "No saga matches.", idOf, [
        ...commonColumns,
        ["Why", (s) => (s.waitingOn ? h("span", { class: "muted" }, `waiting on ${s.waitingOn}`) : s.reason && code(s.reason))],
        ["Took", (s) => !s.waitingOn && duration(between(s.startedAt, s.lastEventAt)), "number"],
        ["Started", (s) => when(s.startedAt), "number"],
      ])), 5000),
  ];
}

export function stuckPage(place) {
  const load = () => Promise.all([status(), list("/sagas", { stuck: true, cursor: place.query.cursor }, pageSize)]);
  const view = live(place.signal, load, ([system, page]) => [
    system.stuck > 0 && tiles(system.waiting.filter((w) => w.stuck > 0).map((w) => tile(`Waiting on ${w.on}`, count(w.stuck), diagnose(system, w.on), { tone: "warn" }))),
    panel(null, null, pagedTable(place, page, "Nothing is stuck.", idOf, [
      ...commonColumns,
      ["Waiting on", (s) => h("b", null, s.waitingOn)],
      ["Last event", (s) => when(s.lastEventAt), "number"],
      ["Actions", (s) => button("Dismiss", () => dismiss(s.bookingId, view.refresh)), "buttons"],
    ])),
  ]);
  return [heading("Stuck", "Unfinished sagas that have been silent for too long. They go on by themselves once the cause is mended."), view];
}

function diagnose({ services }, party) {
  const service = services.find(({ name }) => name === party);
  if (!service) return party === "customer" ? "3-D Secure is not done" : "a cancellation came, but no request";
  if (isOut(service)) return "it is down: start it";
  if (service.deadLetters > 0) return "it has dead letters: retry them";
  return service.lag > 0 ? `it is ${count(service.lag)} records behind` : "it is running: read its log";
}

function dismiss(id, done) {
  ask({
    title: "Dismiss this saga?",
    explain: "The tracker deletes its timeline and stops listing it until it has a new event. The booking itself does not change, and whatever it holds stays held.",
    verb: "Dismiss", danger: true,
    async act() {
      await call("DELETE", path`/sagas/${id}`);
      toast("good", "The saga is dismissed.");
      done();
    },
  });
}
