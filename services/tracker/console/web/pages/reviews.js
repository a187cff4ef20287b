import { call, list, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ask, field, toast } from "../lib/forms.js";
import { live } from "../lib/live.js";
import { money } from "../lib/money.js";
import { button, heading, pagedTable, pageSize, panel, sagaLink, text, walletLink, when } from "../lib/parts.js";

export function reviewsPage(place) {
  const view = live(place.signal, () => list("/bookings", { status: "MANUAL_REVIEW", cursor: place.query.cursor }, pageSize), (page) =>
    panel(null, null, pagedTable(place, page, "No booking needs a review.", (b) => b.id, [
      ["Booking", (b) => sagaLink(b.id)],
      ["User", (b) => walletLink(b.userId)],
      ["What went wrong", reviewSummary],
      ["Opened", (b) => when(b.reviews.at(-1).openedAt), "number"],
      ["Actions", (b) => reviewButtons(b, view.refresh), "buttons"],
    ])));
  return [heading("Manual review", "Captures and refunds that the card gateway refused for good. Each waits for your decision."), view];
}

function failedStep(booking) {
  const { step } = booking.reviews.at(-1);
  return `${step} of ${money(step === "refund" ? booking.refund : booking.total, booking.currency)}`;
}

export function reviewSummary(booking) {
  const { attempt, detail, reason } = booking.reviews.at(-1);
  return [h("b", null, `The ${failedStep(booking)} failed${attempt > 1 ? ` (attempt ${attempt})` : ""}.`), " ", text(detail || reason)];
}

export function reviewButtons(booking, done) {
  const resolve = (action, verb, title, explain) => button(verb, () => ask({
    title, explain, verb,
    fields: field("Note, kept with the booking", "note", { maxlength: 2000, rows: 3, required: action === "settled" }, "textarea"),
    async act({ note }) {
      await call("POST", path`/bookings/${booking.id}/resolve`, { body: { action, note } });
      toast("good", "The review is closed.");
      done();
    },
  }));
  return [
    resolve("retry", "Retry", `Retry the ${failedStep(booking)}?`, "The gateway is asked again. If it refuses, a new review opens."),
    resolve("settled", "Mark settled", `Is the ${failedStep(booking)} settled?`, "This records that you have done it by hand. Pavane will not ask the gateway for it again."),
  ];
}
