import { path, save } from "../../lib/api.js";
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { money, typedAmount } from "../../lib/money.js";
import { isOperator } from "../../lib/session.js";
import { dateTime, isPast, localZone, wallClock } from "../../lib/time.js";
import { Action, Delete, Dialog } from "../../ui/dialog.js";
import { CurrencyField, MoneyField, NumberField, TimeField } from "../../ui/fields.js";
import { Field, Filters, More, useForm } from "../../ui/form.js";
import { badge, by, detail, Heading, meter, Panel, text } from "../../ui/parts.js";
import { List } from "../../ui/table.js";
import { ShowsField } from "../shows/picker.js";

export const CouponsPage = ({ route, query }) => html`
  <${Heading} title="Coupons" summary="A use is taken when a booking begins, and given back if the booking fails or is refunded in full.">
    <${Action} opens=${CouponDialog} kind="primary">New coupon<//>
  <//>
  <${Filters} route=${route} query=${query}><${Field} name="q" label="Code" maxlength="200" /><//>
  <${Panel}><${CouponList} q=${query.q} none=${query.q ? "No coupon matches." : "There are no coupons yet."} /><//>`;

export const CouponList = ({ q, ...props }) => html`
  <${List} url="/coupons" query=${{ q }} keyOf=${(c) => c.code} ...${props} columns=${[
    ["Code", (c) => [html`<b>${text(c.code)}</b>`, c.updatedBy && detail("edited", by(c.updatedBy))]],
    ["State", state],
    ["Discount", (c) => [c.percentOff ? `${c.percentOff}% off` : `${money(c.amountOff, c.currency)} off`, detail(conditions(c))], "lead"],
    ["Used", (c) => [count(c.redeemed), c.reserved > 0 && detail(`and ${count(c.reserved)} under way`)], "number"],
    ["Uses left", (c) => (c.maxUses === undefined ? "No limit"
      : [`${count(usesLeft(c))} of ${count(c.maxUses)}`, meter(c.maxUses, ["good", c.redeemed], ["busy", c.reserved])]), "number"],
    isOperator() && ["Actions", ({ code }) => html`
      <${Action} opens=${CouponDialog} edits=${path`/coupons/${code}`}>Edit<//>
      <${Delete} what=${["the coupon ", text(code)]} url=${path`/coupons/${code}`} explain="Nobody can use it any more." />`, "buttons"],
  ]} />`;

const usesLeft = (c) => BigInt(c.maxUses) - BigInt(c.redeemed + c.reserved);

function state(c) {
  if (c.validUntil && isPast(c.validUntil)) return badge("plain", "Ended");
  if (c.maxUses !== undefined && usesLeft(c) <= 0) return badge("warn", "Used up");
  return c.validFrom && !isPast(c.validFrom) ? badge("busy", "Not yet valid") : badge("good", "Valid");
}

// With no currency, the minimum counts in the smallest coin of whichever the order is in.
const minimum = (c) => (c.currency ? money(c.minSubtotal, c.currency) : `${money(c.minSubtotal, "EUR")}, or the same digits in another currency`);

const conditions = (c) => [
  c.percentOff && c.currency && `only in ${c.currency}`,
  c.minSubtotal && `on orders from ${minimum(c)}`,
  c.maxUsesPerUser && `${plural(c.maxUsesPerUser, "use")} for each customer`,
  c.slotIds?.length && `only for ${plural(c.slotIds.length, "show")}`,
  c.validFrom && `from ${dateTime(c.validFrom)}`,
  c.validUntil && `until ${dateTime(c.validUntil)}`,
  c.stackable && "can be combined",
].filter(Boolean).join(" · ");

function CouponDialog({ stored }) {
  const c = stored?.body ?? {};
  const form = useForm({
    ...c, kind: c.amountOff ? "amount" : "percent",
    amountOff: typedAmount(c.amountOff, c.currency), minSubtotal: typedAmount(c.minSubtotal, c.currency || "EUR"),
    validFrom: wallClock(c.validFrom, localZone), validUntil: wallClock(c.validUntil, localZone),
  });
  const { kind, currency, minSubtotal } = form.typed;
  const send = ({ code = c.code, kind: _, ...coupon }) => save(path`/coupons/${code}`, coupon, stored).then(() => "The coupon is saved.");
  return html`
    <${Dialog} form=${form} title=${stored ? ["Edit ", text(c.code)] : "New coupon"} verb="Save" send=${send}>
      ${!stored && html`<${Field} name="code" label="Code" required maxlength="200" wide placeholder="EARLY" />`}
      <${Field} name="kind" label="Takes off" options=${[["percent", "A percentage"], ["amount", "An amount"]]} />
      ${kind === "percent" ? html`<${NumberField} name="percentOff" label="Percent" min=${1} max=${100} required />`
        : html`<${MoneyField} form=${form} name="amountOff" label="Amount" currency=${currency} required />`}
      <${NumberField} name="maxUses" label="Most uses" hint="Otherwise no limit." />
      <${CurrencyField} required=${kind === "amount" || Boolean(minSubtotal)} hint="It applies only to orders in this currency." />
      <${More} title="Dates and conditions">
        <${TimeField} name="validFrom" label="Valid from" zone=${localZone} stored=${c.validFrom} hint="In ${localZone}." />
        <${TimeField} name="validUntil" label="Valid until" zone=${localZone} stored=${c.validUntil} />
        <${MoneyField} form=${form} name="minSubtotal" label="Smallest order" currency=${currency} />
        <${NumberField} name="maxUsesPerUser" label="Most uses for one customer" min=${1} />
        <${ShowsField} form=${form} label="Only for these shows" hint="With none, it is for all." />
        <${Field} name="stackable" type="checkbox" label="It can be combined with other such coupons" />
      <//>
    <//>`;
}
