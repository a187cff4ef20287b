// One saga: its booking, its timeline, and the payload of the chosen event.

import { attempt, call, get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { between, dateTime, duration } from "../lib/format.js";
import { ask, field, toast } from "../lib/forms.js";
import { live } from "../lib/live.js";
import { money } from "../lib/money.js";
import { badge, button, code, empty, facts, heading, notice, panel, slotLink, stateBadge, text, walletLink } from "../lib/parts.js";
import { isUndo } from "../lib/status.js";
import { reviewButtons, reviewSummary } from "./reviews.js";
import { timeline } from "./timeline.js";

export function sagaPage({ id, signal }) {
  let chosenId;
  function choose(eventId) {
    chosenId = eventId;
    view.redraw();
  }
  const load = () => Promise.all([attempt(path`/sagas/${id}`), attempt(path`/bookings/${id}`)]);
  const view = live(signal, load, ([{ value: saga, problem }, { value: booking, problem: bookingProblem }]) => {
    const events = saga?.events ?? [];
    const chosen = events.find((e) => e.eventId === chosenId) ?? events.find((e) => isUndo(e.type)) ?? events.at(-1);
    return [
      heading(["Booking ", h("span", { class: "id" }, id)], saga && standing(saga), booking && actions(booking, view.refresh)),
      booking?.status === "MANUAL_REVIEW" && notice("warn", reviewSummary(booking)),
      bookingProblem?.down && notice("warn", bookingProblem.message),
      (saga || booking) && panel(null, null, summary(saga, booking)),
      saga ? h("div", { class: "split" }, panel("Timeline", "In causal order", timeline(saga, chosen, choose)), chosen && payload(chosen))
        : panel(null, null, empty(`No timeline: ${problem.message}`)),
    ];
  }, 1000);
  return view;
}

function standing(saga) {
  return [
    stateBadge(saga.state), saga.stuck && badge("warn", "Stuck"),
    saga.waitingOn ? ["Waiting on ", h("b", null, saga.waitingOn)] : `Finished in ${duration(between(saga.startedAt, saga.lastEventAt))}`,
  ];
}

function summary(saga, b) {
  const { userId, slotId, reason } = b ?? saga;
  return facts([
    ["User", walletLink(userId)],
    ["Slot", slotLink(slotId)],
    ["Places", b?.quantity],
    ["Total", b && money(b.total, b.currency)],
    ["Discount", b?.discount > 0 && money(b.discount, b.currency)],
    ["Coupons", b?.couponCodes && text(b.couponCodes.join(", "))],
    ["Payment", b && text(b.paymentMethod ?? "wallet")],
    ["Refund", b?.confirmedAt && b.endedAt && `${money(b.refund, b.currency)} (${b.refundPercent}%)`],
    ["Started", dateTime(saga?.startedAt ?? b.createdAt)],
    ["Deadline", b?.expiresAt && dateTime(b.expiresAt)],
    ["Reason", reason && [code(reason), " ", text(b?.detail)]],
  ]);
}

function actions(booking, done) {
  const cancellable = ["PENDING", "CONFIRMED"].includes(booking.underlyingStatus ?? booking.status);
  return [
    booking.status === "MANUAL_REVIEW" && reviewButtons(booking, done),
    cancellable && button("Cancel booking", () => cancel(booking.id, done).catch((problem) => toast("bad", problem.message))),
  ];
}

async function cancel(id, done) {
  const preview = await get(path`/bookings/${id}/cancellation`);
  ask({
    title: "Cancel this booking?",
    explain: `Its policy now refunds ${money(preview.refund, preview.currency)} (${preview.refundPercent}%) and keeps ${money(preview.fee, preview.currency)}. This cannot be undone.`,
    fields: [
      field("Reason", "reason", { maxlength: 200 }),
      field("Refund at least, in percent", "percent", { type: "number", min: 0, max: 100, value: preview.refundPercent, required: true }),
    ],
    verb: "Cancel booking", danger: true,
    async act({ reason, percent }) {
      const booking = await call("POST", path`/bookings/${id}/cancel`, { body: { reason, refundPercent: Number(percent) } });
      toast("good", `Cancelled, with a refund of ${money(booking.refund, booking.currency)}.`);
      done();
    },
  });
}

const amounts = ["subtotal", "totalDiscount", "discountedSubtotal", "refund"];

function payload(event) {
  const fields = event.payload;
  const show = (name, value) => {
    if (amounts.includes(name)) return money(value, fields.currency);
    return typeof value === "object" ? JSON.stringify(value) : String(value);
  };
  const isSet = (value) => value !== null && value !== "" && (typeof value !== "object" || Object.keys(value).length > 0);
  return h("div", { class: "payload" }, panel(event.type, `from ${event.service}`, !fields ? empty("The payload cannot be decoded while the schema registry is away.") : [
    facts(Object.entries(fields).reverse().filter(([, value]) => isSet(value)).map(([name, value]) => [name, text(show(name, value))])),
    h("details", null, h("summary", null, "As JSON"), h("pre", null, JSON.stringify(fields, null, 2))),
  ]));
}
