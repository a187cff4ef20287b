// One booking: its tickets, its money, what has happened to it, and its saga.

import { get, path, withQuery } from "../../lib/api.js";
import { count, sentence } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { money } from "../../lib/money.js";
import { reasonInWords } from "../../lib/problem.js";
import { between, dateTime } from "../../lib/time.js";
import { Action } from "../../ui/dialog.js";
import { customerLink, isBookingId, shortId, shows } from "../../ui/links.js";
import { by, code, detail, facts, Heading, link, Loaded, notice, Panel, prompt, text } from "../../ui/parts.js";
import { Table } from "../../ui/table.js";
import { Saga } from "../system/timeline.js";
import { CancelDialog, GateDialog, RefundDialog, unrefunded } from "./changes.js";
import { ExtendDialog, PayDialog } from "./payment.js";
import { reviewButtons, reviewSummary } from "./reviews.js";
import { awaits, itemName, moneyInWords, openGates, refundOnItsWay, statusBadge, statusOf, troubles, why } from "./standing.js";

export const BookingPage = ({ id }) => (isBookingId(id) ? html`<${Booking} id=${id} />`
  : html`<${Heading} title="That is not a booking's whole id" summary=${link(withQuery("/search", { q: id }), ["Search for ", text(id)])} />`);

function Booking({ id }) {
  const loaded = useLoad(() => get(path`/bookings/${id}`), [], 1500);
  const booking = loaded.value;
  return html`
    <${Heading} title=${["Booking ", html`<span class="id">${shortId(id)}</span>`]} summary=${booking && [statusBadge(booking), "for ", customerLink(booking.userId)]}>
      ${booking && html`<${Actions} booking=${booking} />`}
    <//>
    <${Loaded} from=${loaded}>${() => html`
      <${Attention} booking=${booking} />
      <div class="split booking"><${Tickets} booking=${booking} /><${Money} booking=${booking} /><${History} booking=${booking} /></div>`}
    <//>
    <${Saga} id=${id} />`;
}

function Actions({ booking }) {
  const props = { booking };
  return html`
    ${unrefunded(booking) > 0 && html`<${Action} opens=${RefundDialog} props=${props}>Refund<//>`}
    ${["PENDING", "HELD", "CONFIRMED"].includes(statusOf(booking)) && html`<${Action} opens=${CancelDialog} props=${props} forSupport>Cancel tickets<//>`}
    ${booking.status === "HELD" && html`
      <${Action} opens=${ExtendDialog} props=${props}>Extend<//>
      <${Action} opens=${PayDialog} props=${props} kind="primary">Pay<//>`}`;
}

/** What someone has to know or do now. */
function Attention({ booking }) {
  const { status, paymentFailure, expiresAt } = booking;
  const answer = (gate, passed) => html`<${Action} opens=${GateDialog} props=${{ booking, gate, passed }}>${passed ? "Approve" : "Refuse"}<//>`;
  return html`
    ${status === "FAILED" && notice("bad", html`<b>${why(booking)}. </b>`, "Nothing was charged. ", text(sentence(booking.detail)))}
    ${status === "MANUAL_REVIEW" && prompt("warn", reviewSummary(booking), reviewButtons(booking))}
    ${status === "HELD" && notice(paymentFailure ? "warn" : "busy",
      paymentFailure && html`<b>${reasonInWords(paymentFailure.reason)}. </b>`, `The places are held until ${dateTime(expiresAt)}, and are freed then unless it is paid.`)}
    ${awaits(booking, "places") && notice("busy", html`<b>It is in line. </b>`, "Freed places go to the oldest request that fits.")}
    ${booking.nextAction && html`<${BankCheck} booking=${booking} />`}
    ${openGates(booking).map((gate) => prompt("warn", ["It waits for approval by ", html`<b>${text(gate)}</b>`, ` until ${dateTime(expiresAt)}.`], [answer(gate, false), answer(gate, true)]))}`;
}

function BankCheck({ booking }) {
  const { value: payment } = useLoad(() => get(path`/payments/${booking.id}`));
  const page = /^https?:\/\//.test(payment?.redirectUrl) && payment.redirectUrl;
  return prompt("warn",
    [html`<b>The bank wants the customer to confirm this payment. </b>`, payment && !page && "They do that in your storefront, which gave no address to return to."],
    html`
      ${payment?.paymentNumber > 0 && html`<${Action} opens=${PayDialog} props=${{ booking }}>Pay another way<//>`}
      ${page && html`<a class="button primary" href=${page} target="_blank" rel="noopener noreferrer">Open the bank's page</a>`}`);
}

const Tickets = ({ booking }) => html`
  <${Panel} title="Tickets">
    <${Table} rows=${booking.items} keyOf=${(item) => item.offerId} none="The request names no tickets." columns=${[
      ["Ticket", (item) => [html`<b>${text(itemName(item))}</b>`, item.seats?.length > 0 && detail("Seats ", text(item.seats.join(", ")))], "lead"],
      ["Show", (item) => shows(item.slotIds ?? [], { dated: true, most: Infinity }), "lead"],
      ["How many", (item) => [count(item.quantity), item.cancelled > 0 && detail(`${count(item.cancelled)} cancelled`)], "number"],
      ["Price", (item) => money(item.subtotal, booking.currency), "number"],
    ]} />
  <//>`;

function Money({ booking }) {
  const amount = (minor) => money(minor, booking.currency);
  const ifAny = (minor) => minor > 0 && amount(minor);
  return html`
    <${Panel} title="Money">
      <p class="says">${moneyInWords(booking)}</p>
      ${facts([
        ["Price", amount(booking.subtotal)],
        [["Discount", detail(text(booking.couponCodes?.join(", ")))], booking.discount > 0 && `−${amount(booking.discount)}`],
        ["Total", amount(booking.total), "sum"],
        ["Tax in the total", ifAny(booking.tax)],
        ["Charged", amount(booking.charged)],
        ["Refunded", ifAny(booking.refunded)],
        ["Still to be refunded", ifAny(refundOnItsWay(booking))],
        ["Withheld in a dispute", ifAny(booking.disputed)],
      ], "bill")}
    <//>`;
}

const changeKinds = {
  ITEMS_CANCELLED: "Some tickets were cancelled", CALLED_OFF: "A show was called off", GOODWILL: "Refunded as goodwill",
  GATEWAY_REFUND: "A refund was made at the card gateway",
};

const decisions = { retry: "The gateway was asked again", settled: "Marked as settled", won: "The dispute was won" };

/** Gives [time, what, who, in whose words], oldest first. */
function history(booking) {
  const { changes = [], reviews = [], gates = [], endedAt } = booking;
  const last = endedAt && changes.findLast((change) => ["ITEMS_CANCELLED", "CALLED_OFF"].includes(change.kind));
  const what = (change) => (change === last && change.kind === "ITEMS_CANCELLED" ? "Cancelled" : (changeKinds[change.kind] ?? reasonInWords(change.kind)));
  const refund = (change) => booking.charged > 0 && `: ${change.refund > 0 ? money(change.refund, booking.currency) : "nothing"} back`;
  return [
    [booking.createdAt, "Made"],
    ...gates.map((gate) => [gate.at, [gate.passed ? "Approved for " : "Refused for ", text(gate.gate)], gate.actor, gate.detail]),
    [booking.confirmedAt, "Confirmed"],
    ...changes.map((change) => [change.at, [what(change), by(change.actor), refund(change)], undefined, change.note]),
    ...reviews.flatMap((review) => [
      [review.openedAt, troubles[review.step], undefined, review.detail],
      [review.resolvedAt, decisions[review.action], review.actor, review.note],
    ]),
    !last && [endedAt, booking.status === "FAILED" ? "Failed" : "Cancelled", undefined, booking.detail],
  ].filter((entry) => entry?.[0]).sort(([a], [b]) => between(b, a));
}

const History = ({ booking }) => html`
  <${Panel} title="History" aside=${code(booking.id)}>
    <ol class="history">
      ${history(booking).map(([at, what, actor, words]) => html`<li><time datetime=${at}>${dateTime(at)}</time><div>${what}${by(actor)}${detail(text(words))}</div></li>`)}
    </ol>
  <//>`;
