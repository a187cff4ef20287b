// How a booking stands, and what has become of its money, in plain words.

import { inWords, words } from "../../lib/format.js";
import { minus, money } from "../../lib/money.js";
import { reasonInWords } from "../../lib/problem.js";
import { badge } from "../../ui/parts.js";

/** The status, also beneath a review. */
export const statusOf = (booking) => booking.underlyingStatus ?? booking.status;

export const awaits = (booking, what) => booking.awaiting?.includes(what) ?? false;

export const openGates = (booking) => booking.awaiting?.filter((what) => what !== "payment" && what !== "places") ?? [];

export const remaining = (item) => item.quantity - item.cancelled;

export const itemName = (item) => item.name || item.offerId;

export const slotIdsOf = (booking) => [...new Set(booking.items.flatMap((item) => item.slotIds ?? []))];

const tones = { CONFIRMED: "good", PENDING: "busy", HELD: "busy", MANUAL_REVIEW: "warn", FAILED: "bad", CANCELLED: "plain" };

export function statusBadge(booking) {
  const label = { MANUAL_REVIEW: "In review", PENDING: awaits(booking, "places") && "Waiting" }[booking.status];
  return badge(tones[booking.status], label || words(booking.status));
}

export const troubles = { capture: "The card could not be charged", refund: "The card could not be refunded", dispute: "The cardholder disputed the charge" };

/** What it waits for, or why it failed. */
export function why(booking) {
  if (booking.status === "FAILED") return reasonInWords(booking.reason);
  if (booking.status === "MANUAL_REVIEW") return troubles[booking.reviews.at(-1).step];
  if (booking.nextAction) return "Waits for the customer's bank";
  const awaited = [awaits(booking, "places") && "places", awaits(booking, "payment") && "payment", ...openGates(booking).map((gate) => `approval by ${gate}`)];
  if (awaited.some(Boolean)) return `Waits for ${inWords(awaited.filter(Boolean))}`;
  return statusOf(booking) === "CONFIRMED" && booking.items.some((item) => item.cancelled > 0) && "Part is cancelled";
}

/** What is promised and has not reached the customer yet. */
export const refundOnItsWay = (booking) => (booking.charged > 0 && booking.refund > booking.refunded ? minus(booking.refund, booking.refunded) : 0n);

export function moneyInWords(booking) {
  const amount = (minor) => money(minor, booking.currency);
  const status = statusOf(booking);
  if (status === "PENDING" || status === "HELD") return "Nothing has been charged yet.";
  if (booking.confirmedAt && booking.total === 0) return "It cost nothing.";
  if (booking.charged === 0) return status === "CONFIRMED" ? `The card has not been charged its ${amount(booking.total)} yet.` : "Nothing was charged.";
  const onItsWay = refundOnItsWay(booking);
  return [
    `${amount(booking.charged)} was ${booking.paymentMethod ? "charged to the card" : "paid from the wallet"}.`,
    booking.refunded > 0 && `${amount(booking.refunded)} has been refunded.`,
    onItsWay > 0 && `A refund of ${amount(onItsWay)} has not reached the customer yet.`,
    status === "CANCELLED" && booking.refund === 0 && "Nothing is refunded.",
  ].filter(Boolean).join(" ");
}
