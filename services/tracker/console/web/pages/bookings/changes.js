// What can be done to a booking after it is made: cancel all or part, refund, and answer a gate.

import { path, post } from "../../lib/api.js";
import { count, inWords } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { minus, money } from "../../lib/money.js";
import { isOperator } from "../../lib/session.js";
import { Dialog } from "../../ui/dialog.js";
import { faultSoFar, MoneyField, NumberField, soFar, wholeNumber } from "../../ui/fields.js";
import { Field, useForm } from "../../ui/form.js";
import { facts, notice, text } from "../../ui/parts.js";
import { seatNames } from "../shows/seats.js";
import { itemName, remaining, statusOf } from "./standing.js";

const fieldOf = (item) => `cancel ${item.offerId}`;

/** Reads which of an item's units are to go: its seats by name, or else a number. */
const unitsOf = (item) => (typed) => {
  if (!item.seats?.length) return { offerId: item.offerId, quantity: wholeNumber(0, remaining(item))(typed) };
  const seats = seatNames(typed);
  const strangers = seats.filter((seat) => !item.seats.includes(seat));
  if (strangers.length > 0) throw new Error(`The booking does not have ${inWords(strangers)}.`);
  return { offerId: item.offerId, seats };
};

/** The refund is asked for anew as the form changes, and the call names the one on show: no other amount can go out. */
export function CancelDialog({ booking }) {
  const url = path`/bookings/${booking.id}/cancel`;
  const form = useForm({ extent: "all" }, url);
  const left = booking.items.filter((item) => remaining(item) > 0);
  const isConfirmed = statusOf(booking) === "CONFIRMED";
  const isPart = form.typed.extent === "part";
  const items = left.map((item) => soFar(unitsOf(item), form.typed[fieldOf(item)])).filter((units) => units && units.quantity !== 0);
  const wish = { items: isPart ? items : undefined, refundPercent: soFar(wholeNumber(0, 100), form.typed.refundPercent) };
  const fault = isPart && left.map((item) => faultSoFar(unitsOf(item), form.typed[fieldOf(item)])).find(Boolean);
  const isChosen = !isPart || (items.length > 0 && !fault);
  const { value: preview, problem } = useLoad(async () => isChosen && post(path`/bookings/${booking.id}/cancellation`, wish), wish, 2000);
  const amount = (minor) => money(minor, booking.currency);

  async function send({ reason }) {
    const after = await form.post(url, { ...wish, reason, expectedRefund: preview?.refund });
    const refund = minus(after.refund, booking.refund);
    return refund > 0 ? `Cancelled, with a refund of ${amount(refund)}.` : "Cancelled, with no refund.";
  }
  const outcome = () => (preview.refund > 0 || preview.fee > 0
    ? facts([["Goes back to the customer", `${amount(preview.refund)} (${preview.refundPercent}%)`, "sum"], ["Is kept", amount(preview.fee)]], "bill")
    : notice("plain", "Nothing has been charged for this, so there is nothing to refund."));
  const verb = preview?.refund > 0 ? `Cancel and refund ${amount(preview.refund)}` : `Cancel ${isPart ? "these" : "booking"}${preview?.fee > 0 ? " with no refund" : ""}`;
  return html`
    <${Dialog} form=${form} title="Cancel this booking?" explain="The places go back on sale. This cannot be undone."
      verb=${verb} danger ready=${Boolean(preview) || form.repeatsLost} send=${send}>
      ${isConfirmed && (left.length > 1 || remaining(left[0]) > 1) && html`
        <${Field} name="extent" label="Cancel" wide options=${[["all", "The whole booking"], ["part", "Only some tickets"]]} />`}
      ${isPart && left.map((item) => html`
        <${Field} name=${fieldOf(item)} read=${unitsOf(item)} label=${[text(itemName(item)), item.seats?.length ? ": which seats" : ": how many"]}
          hint=${item.seats?.length ? `Of ${item.seats.join(", ")}` : `Of ${count(remaining(item))}`} />`)}
      <${Field} name="reason" label="Reason" maxlength="200" wide />
      ${isConfirmed && isOperator() && html`
        <${NumberField} name="refundPercent" label="Refund more than the policy, in percent" max=${100} wide hint="Leave it empty to follow the policy." />`}
      <div class="wide outcome" role="status">
        ${!isChosen ? notice("plain", fault || "Say which tickets go, to see their refund.") : problem ? notice("bad", problem.message) : preview && outcome()}
      </div>
    <//>`;
}

export const unrefunded = (booking) => minus(booking.charged, booking.refund);

export function RefundDialog({ booking }) {
  const url = path`/bookings/${booking.id}/refunds`;
  const form = useForm({}, url);
  const amount = (minor) => money(minor, booking.currency);
  const send = (refund) => form.post(url, refund).then(() => `${amount(refund.amount)} goes back to the customer.`);
  const explain = `It goes to the ${booking.paymentMethod ? "card" : "wallet"}, and no ticket is cancelled. Up to ${amount(unrefunded(booking))} can still be refunded.`;
  return html`
    <${Dialog} form=${form} title="Give money back" explain=${explain} verb="Refund" send=${send}>
      <${MoneyField} form=${form} name="amount" label="Amount, in ${booking.currency}" currency=${booking.currency} required />
      <${Field} name="reason" label="Reason" required maxlength="200" wide />
    <//>`;
}

export function GateDialog({ booking, gate, passed }) {
  const verb = passed ? "Approve" : "Refuse";
  const send = ({ detail }) => post(path`/bookings/${booking.id}/gates/${gate}`, { passed, detail }).then(() => `${verb}d.`);
  const explain = passed ? "The booking goes on once it waits for nothing else." : "The booking fails, its places are freed, and nothing is charged.";
  return html`
    <${Dialog} title=${[`${verb} for `, text(gate), "?"]} explain=${explain} verb=${verb} danger=${!passed} send=${send}>
      <${Field} name="detail" label="Why" maxlength="200" wide />
    <//>`;
}
