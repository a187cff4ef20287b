// Choosing how to pay, for a new booking and for a held one.

import { get, path, post } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { minus, money } from "../../lib/money.js";
import { dateTime } from "../../lib/time.js";
import { Action, Dialog } from "../../ui/dialog.js";
import { NumberField } from "../../ui/fields.js";
import { Field, useForm } from "../../ui/form.js";
import { notice, prompt } from "../../ui/parts.js";
import { DepositDialog } from "../money/wallet.js";

export const waysToPay = [["wallet", "From the wallet, or in cash"], ["card", "By card"]];

const testCards = [["pm_card_visa", "Test card that pays"], ["pm_card_chargeDeclined", "Test card that is declined"], ["pm_card_threeDSecure2Required", "Test card with 3-D Secure"]];

/** The fields for the way that the form's `way` names. */
export function PaymentFields({ form, order }) {
  if (form.typed.way === "wallet") return html`<${WalletCover} ...${order} />`;
  return form.typed.way === "card" && html`
    <${Field} name="paymentMethod" label="Stripe payment method" required maxlength="200" wide suggestions=${testCards}
      hint="Its id, such as pm_card_visa in test mode. Never type a card's number here." />`;
}

function WalletCover({ userId, total, currency }) {
  const { value: wallet, problem } = useLoad(() => get(path`/wallets/${userId}`), [userId]);
  if (!wallet) return problem && notice("warn", problem.message);
  const available = wallet.balances.find((balance) => balance.currency === currency)?.available ?? 0;
  const short = minus(total, available);
  const has = `The wallet has ${money(available, currency)}`;
  if (short <= 0) return notice("good", `${has}, which is enough.`);
  return prompt("warn", `${has}, which is ${money(short, currency)} short.`,
    html`<${Action} opens=${DepositDialog} props=${{ userId, amount: short, currency }}>Take ${money(short, currency)} at the counter<//>`);
}

/** The fields of a request that say how it is paid. The bank's page is only given to a payment that has somewhere to return to. */
export const paidBy = (paymentMethod) => paymentMethod && { paymentMethod, metadata: { returnUrl: new URL("console/returned.html", location.href).href } };

export function outcomeInWords(booking) {
  if (booking.status === "CONFIRMED") return `Booked, for ${money(booking.total, booking.currency)}.`;
  return booking.status === "HELD" && `The places are held until ${dateTime(booking.expiresAt)}.`;
}

export function PayDialog({ booking }) {
  const url = path`/bookings/${booking.id}/pay`;
  const form = useForm({ way: "wallet" }, url);
  const send = ({ paymentMethod }) => form.post(url, { ...paidBy(paymentMethod) }).then(outcomeInWords);
  const total = money(booking.total, booking.currency);
  return html`
    <${Dialog} form=${form} title="Pay ${total}" explain="If this fails, the places stay held for another try." verb="Pay ${total}" send=${send}>
      <${Field} name="way" label="Payment" wide options=${waysToPay} />
      <${PaymentFields} form=${form} order=${booking} />
    <//>`;
}

export const HoldField = (field) => html`<${NumberField} name="minutes" min=${1} max=${1440} required ...${field} />`;

export function ExtendDialog({ booking }) {
  const form = useForm({ minutes: 30 });
  const send = ({ minutes }) => post(path`/bookings/${booking.id}/extend`, { holdSeconds: minutes * 60 }).then(outcomeInWords);
  const explain = `It ends at ${dateTime(booking.expiresAt)}. A hold lasts at most a day in all.`;
  return html`<${Dialog} form=${form} title="Extend the hold" explain=${explain} verb="Extend" send=${send}><${HoldField} label="Minutes from now" /><//>`;
}
