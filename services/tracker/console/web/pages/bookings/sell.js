// Selling: choose tickets, see the price, and then pay, hold or wait.

import { get, list, path, post, stringify } from "../../lib/api.js";
import { count, inWords, plural, splitList, sum } from "../../lib/format.js";
import { html, useState } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { money, perCurrency, total } from "../../lib/money.js";
import { reasonInWords } from "../../lib/problem.js";
import { venueTime } from "../../lib/time.js";
import { Action, Dialog, openDialog } from "../../ui/dialog.js";
import { NumberField, soFar, wholeNumber } from "../../ui/fields.js";
import { Field, Form, useForm } from "../../ui/form.js";
import { nameOf, showLink, shows } from "../../ui/links.js";
import { detail, facts, Heading, Loaded, notice, Panel, text } from "../../ui/parts.js";
import { refundTerms } from "../catalogue/prices.js";
import { isOpen, loadShow, saleBadge, withPolicies } from "../shows/sale.js";
import { SeatMap, seatNames } from "../shows/seats.js";
import { HoldField, outcomeInWords, paidBy, PaymentFields, waysToPay } from "./payment.js";
import { itemName } from "./standing.js";

export function SellPage({ id }) {
  // While booking is away, the last prices stay, and with them the order that is being typed.
  const loaded = useLoad(() => loadShow(id).then((show) => (show.offers ? show : Promise.reject(new Error("The booking service is not answering.")))));
  const show = loaded.value;
  const summary = show && [saleBadge(show), showLink(show), ` · ${venueTime(show.startsAt, show.timeZone)} · ${count(show.available)} free`];
  return html`
    <${Heading} title="Sell tickets" summary=${summary} />
    <${Loaded} from=${loaded}>${() => (isOpen(show) ? html`<${Order} show=${show} />` : notice("plain", "Its tickets cannot be sold now."))}<//>`;
}

const quantityOf = (offer) => `quantity ${offer.id}`;

const seatsOf = (offer) => `seats ${offer.id}`;

function Order({ show }) {
  const [extras, setExtras] = useState([]);
  const offers = [...show.offers, ...extras];
  const form = useForm(offers.length === 1 ? { [quantityOf(offers[0])]: 1 } : {});
  const [seatsGoTo, setSeatsGoTo] = useState(offers[0]);
  const typedSeats = (offer) => soFar(seatNames, form.typed[seatsOf(offer)]) ?? [];
  const typedQuantity = (offer) => typedSeats(offer).length || (soFar(wholeNumber(0, 10_000), form.typed[quantityOf(offer)]) ?? 0);
  const chosen = offers.filter((offer) => typedQuantity(offer) > 0);
  const subtotals = perCurrency(chosen, (some) => total(some, (offer) => BigInt(offer.unitPrice) * BigInt(typedQuantity(offer))));

  function chooseSeat(name) {
    const offer = offers.find((o) => typedSeats(o).includes(name)) ?? seatsGoTo;
    const seats = typedSeats(offer).includes(name) ? typedSeats(offer).filter((seat) => seat !== name) : [...typedSeats(offer), name];
    form.set({ [seatsOf(offer)]: seats.join(", "), [quantityOf(offer)]: seats.length });
  }
  function addExtra(offer) {
    if (!offers.some(({ id }) => id === offer.id)) setExtras([...extras, offer]);
    form.set({ [quantityOf(offer)]: typedQuantity(offer) + 1 });
  }
  async function review({ userId, couponCodes, ...values }) {
    if (chosen.length === 0) throw new Error("Choose at least one ticket.");
    if (subtotals.length > 1) throw new Error("An order has one currency. Sell the others in an order of their own.");
    const items = chosen.map((offer) => ({ offerId: offer.id, quantity: typedQuantity(offer), seats: values[seatsOf(offer)] }));
    const order = { userId, items, couponCodes };
    const isGated = chosen.some((offer) => offer.gates?.length > 0); // its outcome is then not worth waiting for
    openDialog(CheckoutDialog, { show, order, price: await priceOf(order), isGated });
  }
  const line = (offer) => html`
    <fieldset key=${offer.id} class="ticket" onFocusIn=${() => offer.slotIds.includes(show.id) && setSeatsGoTo(offer)}>
      <legend><b>${text(nameOf(offer))}</b> ${money(offer.unitPrice, offer.currency)}</legend>
      ${detail(refundTerms(offer), shows(offer.slotIds.filter((id) => id !== show.id)))}
      <div class="fields">
        <${NumberField} name=${quantityOf(offer)} label="How many" max=${10_000} placeholder="0"
          ...${typedSeats(offer).length > 0 && { disabled: true, value: typedQuantity(offer) }} />
        ${show.seated && offer.slotIds.includes(show.id) && html`<${Field} name=${seatsOf(offer)} label="Seats" read=${seatNames} placeholder="The best free ones" />`}
      </div>
    </fieldset>`;
  return html`
    <div class="counter-top">
      <${Form} form=${form} kind="panel stack" send=${review} buttons=${html`
        <button class="primary">Review the order</button><span class="muted" role="status">${chosen.length > 0 && `${inWords(subtotals)} before coupons`}</span>`}>
        ${offers.map(line)}
        <div><${Action} opens=${ExtraDialog} props=${{ add: addExtra }} load=${loadOffers}>Add a fee or another show<//></div>
        <div class="fields">
          <${Field} name="userId" label="Customer" required maxlength="200" hint="Their id in your shop, or a new one." />
          <${Field} name="couponCodes" label="Coupons" read=${splitList} hint="With commas between." />
        </div>
      <//>
      ${show.seated && html`
        <${Panel} title="Seats" aside=${["A click chooses one for ", text(nameOf(seatsGoTo))]}>
          <${SeatMap} slotId=${show.id} chosen=${offers.flatMap(typedSeats)} choose=${chooseSeat} />
        <//>`}
    </div>`;
}

const loadOffers = async () => ({ offers: await list("/offers", {}, 1000) });

function ExtraDialog({ offers, add }) {
  const send = async ({ offerId }) => add((await withPolicies([await get(path`/offers/${offerId}`)]))[0]);
  const feesFirst = offers.toSorted((a, b) => a.slotIds.length - b.slotIds.length);
  const suggestions = feesFirst.map((offer) => [offer.id, `${nameOf(offer)}, ${money(offer.unitPrice, offer.currency)}`]);
  return html`
    <${Dialog} title="Add to the order" verb="Add" send=${send}>
      <${Field} name="offerId" label="Price" required wide maxlength="200" suggestions=${suggestions} hint="Pick one from the list, or type its id." />
    <//>`;
}

/** The quote fixes what is shown, so that it is also what is charged. */
async function priceOf({ userId, items, couponCodes }) {
  const quote = await post("/quotes", { userId, items });
  if (!couponCodes) return { ...quote, discount: 0, total: quote.subtotal };
  const priced = quote.items.map(({ offerId, slotIds, quantity, subtotal }) => ({ offerId, slotIds, quantity, subtotal }));
  return { ...(await post("/coupon-previews", { userId, couponCodes, currency: quote.currency, items: priced })), ...quote };
}

const laterWays = [["hold", "Later: hold the places"], ["waitlist", "Later: join the waiting list"]];

function CheckoutDialog({ show, order, price, isGated }) {
  const lacksPlaces = sum(price.items, (item) => (item.slotIds?.includes(show.id) ? item.quantity : 0)) > show.available;
  const form = useForm({ way: lacksPlaces ? "waitlist" : "wallet", minutes: 30 }, stringify(order));
  const amount = (minor) => money(minor, price.currency);
  const { way } = form.typed;

  async function send({ paymentMethod, minutes }) {
    const later = minutes && { holdSeconds: minutes * 60, waitlist: way === "waitlist" };
    const request = { userId: order.userId, quoteId: price.id, couponCodes: order.couponCodes, ...paidBy(paymentMethod), ...later };
    const booking = await form.post("/bookings", request, isGated && { Prefer: "respond-async" }).catch((problem) => {
      throw problem.bookingId && !problem.unanswered ? new Error(`${reasonInWords(problem.code)}, so nothing was charged. ${problem.message}`) : problem;
    });
    location.hash = path`/bookings/${booking.id}`;
    return outcomeInWords(booking);
  }
  const lines = price.items.map((item) => [
    [`${count(item.quantity)} × `, text(itemName(item)), detail(text(item.seats?.join(", ")))], amount(item.subtotal),
  ]);
  const discount = price.discount > 0 && `−${amount(price.discount)}`;
  const verb = { hold: "Hold the places", waitlist: "Hold, or wait in line" }[way] ?? `Book and pay ${amount(price.total)}`;
  return html`
    <${Dialog} form=${form} title=${["Order for ", text(order.userId)]} verb=${verb} send=${send}
      explain=${[text(nameOf(show)), `, ${venueTime(show.startsAt, show.timeZone)}`]}>
      ${facts([...lines, [`Discount, with ${plural(order.couponCodes?.length ?? 0, "coupon")}`, discount], ["Total", amount(price.total), "sum"]], "bill wide")}
      ${lacksPlaces && !form.lost && notice("warn", `The show has ${plural(show.available, "free place")}, so this order can only wait in line. Take no money yet.`)}
      <${Field} name="way" label="Payment" wide options=${[...waysToPay, ...laterWays]} />
      <${PaymentFields} form=${form} order=${{ ...price, userId: order.userId }} />
      ${laterWays.some(([later]) => later === way) && html`<${HoldField} label="Minutes to pay in" hint=${way === "waitlist" && "Counted from their turn."} />`}
    <//>`;
}
