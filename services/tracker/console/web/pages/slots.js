import { attempt, list, path, withQuery } from "../lib/api.js";
import { chart } from "../lib/chart.js";
import { h } from "../lib/dom.js";
import { count, dateTime, duration } from "../lib/format.js";
import { live } from "../lib/live.js";
import { money } from "../lib/money.js";
import { badge, empty, facts, heading, link, meter, notice, pagedTable, pageSize, panel, slotLink, text, tile, tiles } from "../lib/parts.js";
import { opener } from "./opener.js";

const fullness = (slot) => meter(slot.capacity, ["good", slot.sold], ["busy", slot.held]);

function saleBadge(slot) {
  const now = new Date();
  if (slot.saleOpensAt && now < new Date(slot.saleOpensAt)) return badge("busy", "Not open yet");
  if (now >= new Date(slot.saleClosesAt ?? slot.startsAt)) return badge("plain", "Closed");
  return slot.available > 0 ? badge("good", "On sale") : badge("warn", "Sold out");
}

export function slotsPage(place) {
  return [
    heading("Slots", "What is on sale, and how much of it is left.", opener("Slot id", (id) => path`/slots/${id}`)),
    live(place.signal, () => list("/slots", { cursor: place.query.cursor }, pageSize), (page) =>
      panel(null, null, pagedTable(place, page, "There are no slots yet. Make one with PUT /slots/{id} or pavane import slots.", (s) => s.id, [
        ["Slot", (s) => slotLink(s.id)],
        ["Sale", saleBadge],
        ["Taken", fullness],
        ["Sold", (s) => count(s.sold), "number"],
        ["Held", (s) => count(s.held), "number"],
        ["Available", (s) => count(s.available), "number"],
        ["Starts", (s) => dateTime(s.startsAt), "number"],
      ]))),
  ];
}

export function slotPage({ id, signal }) {
  const load = () => Promise.all([attempt(path`/slots/${id}`), attempt(path`/offers/${id}`), attempt("/sagas/sale", { slotId: id })]);
  return live(signal, load, ([{ value: slot, problem }, offer, sale]) => [
    heading(text(id), slot && saleBadge(slot), link(withQuery("/sagas", { slotId: id }), "Its sagas"), link(withQuery("/book", { slotId: id }), "Try a booking")),
    !slot ? notice("warn", problem.message) : tiles(
      tile("Sold", count(slot.sold), fullness(slot)),
      tile("Held", count(slot.held), "for pending bookings"),
      tile("Available", count(slot.available), `of ${count(slot.capacity)}`),
      tile("Price", offer.value ? money(offer.value.unitPrice, offer.value.currency) : "–", offer.problem?.message ?? "for one place")),
    salePanel(sale),
    slot && panel(null, null, facts([
      ["Supplier", text(slot.supplierId)],
      ["Starts", dateTime(slot.startsAt)],
      ["Sale opens", slot.saleOpensAt && dateTime(slot.saleOpensAt)],
      ["Sale closes", dateTime(slot.saleClosesAt ?? slot.startsAt)],
      ["Limit per user", slot.maxPerUser],
      ["Cancellation policy", offer.value && text(offer.value.policyId)],
    ])),
  ]);
}

function salePanel({ value: sale, problem }) {
  if (!sale?.steps.length) return panel("The sale", null, empty(problem?.message ?? "Nobody has tried to book it yet."));
  return panel("The sale", `${sale.capped ? "The latest 20,000 bookings" : "Bookings"} per ${duration(sale.stepSeconds * 1000)}, as they stand now`,
    h("div", { class: "tall" }, chart(padded(sale), [["completed", "good"], ["unfinished", "busy"], ["failed", "bad"], ["cancelled", "plain"]])));
}

// Empty steps in front keep the first few bookings from filling the chart.
function padded({ steps, stepSeconds }) {
  const missing = Math.max(0, 30 - steps.length);
  const before = (_, i) => ({ at: new Date(steps[0].at) - (missing - i) * stepSeconds * 1000, completed: 0, unfinished: 0, failed: 0, cancelled: 0 });
  return [...Array.from({ length: missing }, before), ...steps];
}
