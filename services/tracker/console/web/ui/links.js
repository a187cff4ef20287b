// Links to the pages of bookings, customers and shows.

import { list, path } from "../lib/api.js";
import { html } from "../lib/html.js";
import { batched, cached, useLoad } from "../lib/load.js";
import { venueTime } from "../lib/time.js";
import { detail, link, text } from "./parts.js";

// The start of an id is its time, which a sale's bookings share.
export const shortId = (id) => id.slice(-12);

export const isBookingId = (id) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id);

export const bookingLink = (id) => id && link(path`/bookings/${id}`, shortId(id), "id");

export const customerLink = (id) => id && link(path`/customers/${id}`, text(id));

export const nameOf = (thing) => thing.name || thing.id;

export const showLink = (slot) => link(path`/shows/${slot.id}`, text(nameOf(slot)));

const slotById = cached(batched((id) => list("/slots", { id }, id.length), 25), 30_000);

/** Gives {slot, pending}. The slot has only its id until inventory has answered. */
export function useShow(id) {
  const loaded = useLoad(() => slotById(id), [id], 60_000);
  return { slot: loaded.value ?? { id }, pending: !("value" in loaded) };
}

export const startOf = (slot) => slot.startsAt && detail(venueTime(slot.startsAt, slot.timeZone));

function Show({ id, dated }) {
  const { slot, pending } = useShow(id);
  return html`<div class=${pending ? "pending" : ""}>${showLink(slot)}${dated && startOf(slot)}</div>`;
}

/** The first few of some shows. */
export const shows = (ids, { dated, most = 3 } = {}) => html`
  ${ids.slice(0, most).map((id) => html`<${Show} key=${id} id=${id} dated=${dated} />`)}
  ${ids.length > most && detail(`and ${ids.length - most} more`)}`;
