import { attempt, call, newKey, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, form, submit } from "../lib/forms.js";
import { heading } from "../lib/parts.js";

export function bookPage({ query }) {
  // One key for the visit, so that sending the form again after a timeout cannot book twice.
  const headers = { "Idempotency-Key": newKey(), Prefer: "respond-async" };
  async function book({ userId, slotId, quantity, coupons, paymentMethod }) {
    const body = {
      userId, slotId, quantity: Number(quantity),
      couponCodes: coupons.split(",").map((typed) => typed.trim()).filter(Boolean),
      paymentMethod: paymentMethod.trim() || undefined,
    };
    const id = await call("POST", "/bookings", { headers, body }).then((booking) => booking.id, (problem) => problem.bookingId ?? Promise.reject(problem));
    location.hash = path`/sagas/${id}`;
  }
  const slots = h("datalist", { id: "slots" });
  attempt("/slots").then(({ value }) => slots.append(...(value?.items ?? []).map((slot) => h("option", { value: slot.id }))));
  return [
    heading("Try a booking", "This is a real booking: it takes places and money. You then watch its saga."),
    form("panel stack narrow", book,
      field("User", "userId", { required: true, value: query.userId, autofocus: true }),
      field("Slot", "slotId", { required: true, value: query.slotId, list: "slots" }), slots,
      field("Places", "quantity", { type: "number", required: true, min: 1, max: 10000, value: 1 }),
      field("Coupon codes, with commas between", "coupons"),
      field("Stripe payment method", "paymentMethod", { placeholder: "Leave empty to pay from the wallet" }),
      submit("Book")),
  ];
}
