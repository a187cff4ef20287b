// Moving money by hand, and the entries of an account.

import { path } from "../../lib/api.js";
import { words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { money, typedAmount } from "../../lib/money.js";
import { dateTime } from "../../lib/time.js";
import { Dialog } from "../../ui/dialog.js";
import { CurrencyField, MoneyField, usualCurrency } from "../../ui/fields.js";
import { Field, useForm } from "../../ui/form.js";
import { bookingLink } from "../../ui/links.js";
import { by, detail, text } from "../../ui/parts.js";
import { List } from "../../ui/table.js";

const Amount = ({ form }) => html`
  <${MoneyField} form=${form} name="amount" label="Amount" currency=${form.typed.currency} required />
  <${CurrencyField} required />`;

export function DepositDialog({ userId, amount, currency = usualCurrency() }) {
  const url = path`/wallets/${userId}/deposits`;
  const form = useForm({ amount: typedAmount(amount, currency), currency }, url);
  const send = (deposit) => form.post(url, deposit).then(() => `Paid in ${money(deposit.amount, deposit.currency)}.`);
  return html`
    <${Dialog} form=${form} title=${["Pay into the wallet of ", text(userId)]} verb="Pay in" send=${send}
      explain="For money that you have received, as cash at the counter or by bank transfer. The customer can spend it at once.">
      <${Amount} form=${form} />
    <//>`;
}

const transfers = {
  PAYOUT: { verb: "Pay out", done: "Paid out", explain: "This records money that you send to the supplier. Pavane does not make the bank transfer." },
  COMMISSION: { verb: "Take commission", done: "Took a commission of", explain: "This takes your share out of what the supplier is owed." },
  WITHDRAWAL: { verb: "Withdraw", done: "Withdrew", explain: "This records money that you hand back to the customer out of their wallet." },
  CORRECTION: { verb: "Correct", done: "Took back", explain: "This takes back money that was paid in by mistake." },
};

export function TransferDialog({ kind, account, owner, amount, currency }) {
  const { verb, done, explain } = transfers[kind];
  const form = useForm({ amount: typedAmount(amount, currency), currency }, `${kind} ${account}`);
  const send = (values) => form.post("/transfers", { kind, account, ...values }).then(() => `${done} ${money(values.amount, values.currency)}.`);
  return html`
    <${Dialog} form=${form} title=${[verb, ": ", text(owner)]} explain=${explain} verb=${verb} send=${send}>
      <${Amount} form=${form} />
      <${Field} name="reference" label="Reference" maxlength="200" wide hint="For the books, such as the number of the bank transfer." />
    <//>`;
}

export const balanceKey = (balance) => `${balance.currency} ${balance.id}`;

const entryKinds = {
  DEPOSIT: "Paid in", HOLD: "Purchase", RELEASE: "Purchase undone", CAPTURE: "Sale", PAYOUT: "Paid out",
  DISPUTE: "Disputed at the bank", DISPUTE_REVERSAL: "Dispute won",
};

export const Entries = ({ account, none }) => html`
  <${List} url=${path`/accounts/${account}/entries`} query=${{ order: "newest" }} none=${none} keyOf=${(e) => String(e.id)} columns=${[
    ["When", (e) => dateTime(e.at)],
    ["What", (e) => [entryKinds[e.kind] ?? words(e.kind), detail(e.counterparty === "promotions" && "The coupon's share", text(e.reference), by(e.actor))]],
    ["Booking", (e) => bookingLink(e.bookingId)],
    ["Amount", (e) => `${e.amount > 0 ? "+" : ""}${money(e.amount, e.currency)}`, "number"],
  ]} />`;
