// Whether a show can be bought, which takes its slot, its prices and their policies.

import { attempt, get, list, path, unlessMissing } from "../../lib/api.js";
import { cached } from "../../lib/load.js";
import { perCurrency } from "../../lib/money.js";
import { isPast } from "../../lib/time.js";
import { badge, detail } from "../../ui/parts.js";

const policyById = cached((id) => get(path`/policies/${id}`).catch(unlessMissing), 10_000);

export const withPolicies = (offers) => Promise.all(offers.map(async (offer) => ({ ...offer, policy: await policyById(offer.policyId) })));

/** Gives each slot its `offers`, packages last, each with its `policy`. While booking is away, the slots have none. */
export async function withOffers(slots) {
  if (slots.length === 0) return slots;
  const { value: offers } = await attempt(list("/offers", { slotId: slots.map((slot) => slot.id) }, 2000).then(withPolicies));
  offers?.sort((a, b) => a.slotIds.length - b.slotIds.length);
  return slots.map((slot) => ({ ...slot, offers: offers?.filter((offer) => offer.slotIds.includes(slot.id)) }));
}

export const loadShow = async (id) => (await withOffers([await get(path`/slots/${id}`)]))[0];

export const booked = (slot) => slot.sold + slot.held;

/** Gives [tone, label, isOpen]. A show that is open takes bookings, if only for its waiting list. */
export function saleOf(show) {
  if (show.calledOff) return ["bad", "Called off"];
  if (isPast(show.saleClosesAt ?? show.startsAt)) return ["plain", "Closed"];
  if (!show.offers) return ["plain", "Prices unknown"];
  if (show.offers.length === 0) return ["warn", "No price"];
  if (!show.offers.some((offer) => offer.policy?.active)) return ["warn", "Policy not active"];
  if (show.saleOpensAt && !isPast(show.saleOpensAt)) return ["busy", "Not open yet"];
  if (show.available > 0) return ["good", "On sale", true];
  return ["warn", show.held > 0 ? "All held" : "Sold out", true];
}

export const isOpen = (show) => saleOf(show)[2];

export const saleBadge = (show) => badge(...saleOf(show));

export function lowestPrice({ offers = [] }) {
  const lowest = perCurrency(offers, (some) => some.map((offer) => offer.unitPrice).reduce((a, b) => (b < a ? b : a)));
  return lowest.map((price, i) => (i > 0 ? detail(`or ${price}`) : `${offers.length > lowest.length ? "from " : ""}${price}`));
}
