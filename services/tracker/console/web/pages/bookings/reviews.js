// Card payments that need a person.

import { path, post } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { money } from "../../lib/money.js";
import { reasonInWords } from "../../lib/problem.js";
import { isOperator } from "../../lib/session.js";
import { Action, Dialog } from "../../ui/dialog.js";
import { Field } from "../../ui/form.js";
import { bookingLink, customerLink } from "../../ui/links.js";
import { detail, Heading, Panel, text, when } from "../../ui/parts.js";
import { List } from "../../ui/table.js";
import { refundOnItsWay, troubles } from "./standing.js";

export const ReviewsPage = () => html`
  <${Heading} title="Reviews" summary="Charges and refunds that the card gateway refused for good, and disputes. Each waits for a decision." />
  <${Panel}>
    <${List} url="/bookings" query=${{ status: "MANUAL_REVIEW" }} none="No booking needs a review." columns=${[
      ["Booking", (b) => bookingLink(b.id)],
      ["Customer", (b) => customerLink(b.userId)],
      ["What went wrong", reviewSummary, "lead"],
      ["Opened", (b) => when(b.reviews.at(-1).openedAt), "number"],
      isOperator() && ["Actions", reviewButtons, "buttons"],
    ]} />
  <//>`;

function stake(booking) {
  const amounts = { capture: booking.total, refund: refundOnItsWay(booking) || booking.refund, dispute: booking.disputed || booking.charged };
  return money(amounts[booking.reviews.at(-1).step], booking.currency);
}

export function reviewSummary(booking) {
  const review = booking.reviews.at(-1);
  const again = review.attempt > 1 ? ` (attempt ${review.attempt})` : "";
  return [html`<b>${troubles[review.step]}: ${stake(booking)}${again}.</b>`, detail(text(review.detail || reasonInWords(review.reason)))];
}

export const reviewButtons = (booking) => html`
  ${booking.reviews.at(-1).step !== "dispute" && html`<${Action} opens=${ResolveDialog} props=${{ booking, action: "retry" }}>Retry<//>`}
  <${Action} opens=${ResolveDialog} props=${{ booking, action: "settled" }}>Mark settled<//>`;

const settledMeans = {
  capture: "This records that you have collected the money in another way. Pavane will not charge the card.",
  refund: "This records that you have paid the customer outside the gateway, such as by bank transfer. If you refunded at the gateway, choose Retry: Pavane counts that by itself.",
  dispute: "This takes it off the list. You answer the dispute at the gateway, and the books follow its outcome by themselves.",
};

function ResolveDialog({ booking, action }) {
  const { attempt, step } = booking.reviews.at(-1);
  const send = ({ note }) => post(path`/bookings/${booking.id}/resolve`, { action, note, attempt }).then(() => "The review is closed.");
  const subject = `the ${step === "capture" ? "charge" : step} of ${stake(booking)}`;
  const [title, verb, explain] = action === "retry"
    ? [`Retry ${subject}?`, "Retry", "The gateway is asked again. If it refuses, a new review opens."]
    : [`Is ${subject} settled?`, "Mark settled", settledMeans[step]];
  return html`
    <${Dialog} title=${title} explain=${explain} verb=${verb} send=${send}>
      <${Field} name="note" label="Note, kept with the booking" maxlength="2000" rows="3" required=${action === "settled"} />
    <//>`;
}
