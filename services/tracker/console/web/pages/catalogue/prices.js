// Prices, which the API calls offers.

import { path, save } from "../../lib/api.js";
import { inWords, slug, splitList } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { money, typedAmount } from "../../lib/money.js";
import { isOperator } from "../../lib/session.js";
import { Action, Delete, Dialog } from "../../ui/dialog.js";
import { CurrencyField, MoneyField, usualCurrency } from "../../ui/fields.js";
import { Field, More, useForm } from "../../ui/form.js";
import { nameOf, shows } from "../../ui/links.js";
import { badge, by, code, detail, Heading, Panel, text } from "../../ui/parts.js";
import { List } from "../../ui/table.js";
import { ShowsField } from "../shows/picker.js";
import { withPolicies } from "../shows/sale.js";
import { loadPolicies, PolicyField, policyInWords, storePolicy, usualPolicy } from "./policies.js";

export const PricesPage = () => html`
  <${Heading} title="Prices" summary="A price buys a place at one show, or at several as a package, or at none as a fee or an extra.">
    <${NewPrice} kind="primary">New price<//>
  <//>
  <${Panel}><${List} url="/offers" complete=${withPolicies} columns=${priceColumns()} none="There are no prices yet. A new show comes with its first." /><//>`;

export const refundTerms = ({ policy }) => (policy?.active ? policyInWords(policy) : badge("warn", policy ? "Policy not active" : "Policy missing"));

/** On the page of a show, that show goes without saying. */
export function priceColumns(show) {
  const note = ({ gates, updatedBy }) => [gates?.length > 0 && detail("needs approval by ", text(inWords(gates))), updatedBy && detail("edited", by(updatedBy))];
  const others = (offer) => offer.slotIds.filter((id) => id !== show.id);
  return [
    ["Name", (offer) => [html`<b>${text(nameOf(offer))}</b>`, note(offer)], "lead"],
    show ? show.offers?.some((offer) => offer.slotIds.length > 1) && ["Also includes", (offer) => shows(others(offer))]
      : ["Shows", (offer) => (offer.slotIds.length > 0 ? shows(offer.slotIds, { dated: true }) : "Takes no place"), "lead"],
    ["Refunds", (offer) => [refundTerms(offer), detail(text(offer.policyId))]],
    ["Price", (offer) => [money(offer.unitPrice, offer.currency), offer.taxPercent > 0 && detail(`with ${offer.taxPercent}% tax`)], "number"],
    isOperator() && ["Actions", (offer) => html`
      <${Action} opens=${PriceDialog} edits=${path`/offers/${offer.id}`} load=${loadPolicies}>Edit<//>
      <${Delete} what=${["the price ", text(nameOf(offer))]} url=${path`/offers/${offer.id}`} explain="It can no longer be bought. Bookings keep what they paid." />`, "buttons"],
  ];
}

export const NewPrice = ({ show, ...button }) => html`<${Action} opens=${PriceDialog} props=${{ show }} load=${loadPolicies} ...${button} />`;

function taxPercent(typed) {
  const [, number] = typed.match(/^(\d{1,3}(?:[.,]\d{1,2})?)\s*%?$/) ?? [];
  if (!number) throw new Error("Give a percentage with at most two decimals, such as 5.5.");
  return Number(number.replace(",", "."));
}

function PriceDialog({ show, stored, policies }) {
  const sibling = show?.offers?.[0];
  const offer = stored?.body ?? { slotIds: show ? [show.id] : [], currency: sibling?.currency ?? usualCurrency(), policyId: sibling?.policyId ?? usualPolicy(policies) };
  const form = useForm({ ...offer, unitPrice: typedAmount(offer.unitPrice, offer.currency), gates: offer.gates?.join(", ") });
  const suggestedId = [form.typed.slotIds.length === 1 && form.typed.slotIds[0], slug((form.typed.name ?? "").slice(0, 40))].filter(Boolean).join("-");

  async function send({ id = offer.id ?? suggestedId, slotIds = [], supplierId, ...values }) {
    await storePolicy(policies, values.policyId);
    await save(path`/offers/${id}`, { ...values, slotIds, supplierId }, stored);
    return "The price is saved.";
  }
  const places = html`
    <${ShowsField} form=${form} label="Takes a place at" hint="With no show, it is a fee or an extra." />
    ${form.typed.slotIds.length === 0 && html`<${Field} name="supplierId" label="Supplier" required maxlength="200" wide hint="Who is paid for it." />`}`;
  return html`
    <${Dialog} form=${form} title=${stored ? ["Edit ", text(nameOf(offer))] : "New price"} explain=${stored && ["Its id is ", code(offer.id)]} verb="Save" send=${send}>
      <${Field} name="name" label="Name" required=${!stored} maxlength="200" wide placeholder="Child" />
      <${MoneyField} form=${form} name="unitPrice" label="Price, with tax" currency=${form.typed.currency} required />
      <${CurrencyField} required />
      <${PolicyField} form=${form} policies=${policies} />
      ${!show && places}
      <${More} title="Tax, approval and more">
        <${Field} name="taxPercent" label="Tax in the price, in percent" inputmode="decimal" read=${taxPercent} />
        <${Field} name="gates" label="Approvals that a booking needs" read=${splitList} hint="Names of gates, with commas between." />
        ${show && places}
        ${!stored && html`<${Field} name="id" label="Id" maxlength="200" wide placeholder=${suggestedId} />`}
      <//>
    <//>`;
}
