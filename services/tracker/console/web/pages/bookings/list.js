import { get, path, unlessMissing } from "../../lib/api.js";
import { count, sum } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { money } from "../../lib/money.js";
import { startOfDay } from "../../lib/time.js";
import { Field, Filters } from "../../ui/form.js";
import { bookingLink, customerLink, shows } from "../../ui/links.js";
import { detail, Heading, Panel, when } from "../../ui/parts.js";
import { List } from "../../ui/table.js";
import { refundOnItsWay, remaining, slotIdsOf, statusBadge, statusOf, why } from "./standing.js";

function moneyNote(booking) {
  const owed = refundOnItsWay(booking);
  if (owed > 0) return `${money(owed, booking.currency)} to refund`;
  if (booking.refunded > 0) return `${money(booking.refunded, booking.currency)} back`;
  return booking.charged === 0 && booking.total > 0 && "not charged";
}

const tickets = (booking) => sum(booking.items.filter((item) => item.slotIds?.length > 0), statusOf(booking) === "CONFIRMED" ? remaining : (item) => item.quantity);

const columns = ({ slotId, userId } = {}) => [
  ["Booking", (b) => bookingLink(b.id)],
  ["Status", (b) => [statusBadge(b), detail(why(b))]],
  !userId && ["Customer", (b) => customerLink(b.userId)],
  !slotId && ["Show", (b) => shows(slotIdsOf(b), { dated: true }), "lead"],
  ["Tickets", (b) => count(tickets(b)), "number"],
  ["Total", (b) => [money(b.total, b.currency), detail(moneyNote(b))], "number"],
  ["Made", (b) => when(b.createdAt), "number"],
];

export const BookingList = (props) => html`<${List} url="/bookings" columns=${columns(props.query)} ...${props} />`;

const bookingsOf = async (sagas) => (await Promise.all(sagas.map((saga) => get(path`/bookings/${saga.bookingId}`).catch(unlessMissing)))).filter(Boolean);

/** The tracker searches, and booking tells how those that it finds stand. */
export const FoundBookings = ({ q, size }) => html`
  <${List} url="/sagas" query=${{ q }} size=${size} complete=${bookingsOf} columns=${columns()} none="No booking matches." />`;

const views = [
  ["", "All"], ["CONFIRMED", "Confirmed"], ["HELD", "Held for payment"], ["places", "Waiting for places"],
  ["PENDING", "Under way or awaiting approval"], ["FAILED", "Failed"], ["CANCELLED", "Cancelled"],
];

export function BookingsPage({ route, query }) {
  const { show, userId, from, to } = query;
  const filter = { [show === "places" ? "awaiting" : "status"]: show, userId, from: from && startOfDay(from), to: to && startOfDay(to, 1) };
  const none = show || userId || from || to ? "No booking matches." : "Nobody has booked yet. Open a show to sell its tickets.";
  return html`
    <${Heading} title="Bookings" summary="Newest first. To find one by its id or by part of a name, press / and search." />
    <${Filters} route=${route} query=${query}>
      <${Field} name="show" label="Status" options=${views} />
      <${Field} name="userId" label="Customer's exact id" maxlength="200" />
      <${Field} name="from" label="Made from" type="date" />
      <${Field} name="to" label="To" type="date" />
    <//>
    <${Panel}><${BookingList} query=${filter} none=${none} /><//>`;
}
