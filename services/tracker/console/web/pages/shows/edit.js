// Creating, editing, moving, calling off and deleting a show.

import { path, post, remove, save, unlessMissing } from "../../lib/api.js";
import { plural, slug } from "../../lib/format.js";
import { html, useRef } from "../../lib/html.js";
import { between, localZone, venueTime, wallClock } from "../../lib/time.js";
import { Action, Dialog } from "../../ui/dialog.js";
import { CurrencyField, MoneyField, NumberField, TimeField, usualCurrency, ZoneField } from "../../ui/fields.js";
import { Field, More, useForm } from "../../ui/form.js";
import { nameOf } from "../../ui/links.js";
import { notice, text } from "../../ui/parts.js";
import { loadPolicies, PolicyField, storePolicy, usualPolicy } from "../catalogue/policies.js";
import { booked } from "./sale.js";
import { seatNames } from "./seats.js";

const times = ["startsAt", "endsAt", "saleOpensAt", "saleClosesAt"];

const Time = ({ form, slot, ...field }) => html`<${TimeField} zone=${form.typed.timeZone} stored=${slot?.[field.name]} ...${field} />`;

const ShowFields = ({ form, slot }) => html`
  <${Field} name="name" label="Name" required=${!slot} maxlength="200" wide placeholder="Spring Gala" />
  <${Time} form=${form} slot=${slot} name="startsAt" label="Starts, at the venue" required />
  <${ZoneField} required />
  <${NumberField} name="capacity" label="Places" required=${!form.typed.seats} disabled=${Boolean(form.typed.seats || slot?.seated)}
    hint=${(form.typed.seats || slot?.seated) && "As many as it has seats."} />
  <${Field} name="supplierId" label="Supplier" required maxlength="200" hint="Who is paid: the venue or the promoter." />`;

const RareFields = ({ form, slot, children }) => html`
  <${More} title="Named seats, sale times and limits">
    <${Field} name="seats" label="Seats, best first" read=${seatNames} rows="2" placeholder="A1-A20, B1-B24"
      hint=${slot ? "Leave it empty to keep the seats as they are." : "Leave it empty if places have no names."} />
    <${Time} form=${form} slot=${slot} name="saleOpensAt" label="Sale opens" hint="Otherwise at once." />
    <${Time} form=${form} slot=${slot} name="saleClosesAt" label="Sale closes" hint="Otherwise at the start." />
    <${Time} form=${form} slot=${slot} name="endsAt" label="Ends" />
    <${NumberField} name="maxPerUser" label="Most places for one customer" min=${1} />
    ${children}
  <//>`;

const counted = (slot) => ({ ...slot, capacity: slot.seats?.length ?? slot.capacity });

export const NewShow = ({ children }) => html`<${Action} opens=${NewShowDialog} load=${loadPolicies} kind="primary">${children}<//>`;

function NewShowDialog({ policies }) {
  const form = useForm({ timeZone: localZone, currency: usualCurrency(), policyId: usualPolicy(policies) });
  const suggestedId = slug(`${(form.typed.name ?? "").slice(0, 40)} ${(form.typed.startsAt ?? "").replace(":", "").replace("T", " ")}`);
  const made = useRef(); // if its price is refused, the next try edits this slot

  async function send({ id = made.current?.id ?? suggestedId, unitPrice, currency, policyId, ...slot }) {
    await storePolicy(policies, policyId);
    made.current = await save(path`/slots/${id}`, counted(slot), made.current?.id === id ? {} : undefined);
    await save(path`/offers/${id}`, { name: "Standard", unitPrice, currency, policyId });
    location.hash = path`/shows/${id}`;
    return "The show is created.";
  }
  return html`
    <${Dialog} form=${form} title="New show" explain="You can add more prices afterwards, such as one for children." verb="Create show" send=${send}>
      <${ShowFields} form=${form} />
      <${MoneyField} form=${form} name="unitPrice" label="Price of a ticket" currency=${form.typed.currency} required placeholder="45.00" />
      <${CurrencyField} required />
      <${PolicyField} form=${form} policies=${policies} />
      <${RareFields} form=${form}>
        <${Field} name="id" label="Id" maxlength="200" wide placeholder=${suggestedId} hint="Your storefront and your files know the show by it." />
      <//>
    <//>`;
}

function typedSlot(slot) {
  const timeZone = slot.timeZone || localZone;
  const { name, capacity, supplierId, maxPerUser } = slot;
  return { name, capacity, supplierId, maxPerUser, timeZone, ...Object.fromEntries(times.map((time) => [time, wallClock(slot[time], timeZone)])) };
}

const bookingsMove = (slot) => `${plural(booked(slot), "booked place moves", "booked places move")} with it, and the customers are told.`;

export function EditShowDialog({ stored }) {
  const slot = stored.body;
  const before = typedSlot(slot);
  const form = useForm(before);
  const moves = form.typed.startsAt !== before.startsAt || form.typed.timeZone !== before.timeZone;
  const send = (values) => save(path`/slots/${slot.id}`, counted({ ...slot, ...values }), stored).then(() => "The show is saved.");
  return html`
    <${Dialog} form=${form} title=${["Edit ", text(nameOf(slot))]} verb="Save" send=${send}>
      <${ShowFields} form=${form} slot=${slot} />
      ${moves && booked(slot) > 0 && notice("warn", "This changes when the show starts. ", bookingsMove(slot))}
      <${RareFields} form=${form} slot=${slot} />
    <//>`;
}

export function MoveShowDialog({ stored }) {
  const slot = stored.body;
  const form = useForm(typedSlot(slot));
  async function send({ startsAt }) {
    const shifted = (time) => time && new Date(Date.parse(time) + between(slot.startsAt, startsAt)).toISOString();
    await save(path`/slots/${slot.id}`, { ...slot, startsAt, endsAt: shifted(slot.endsAt), saleClosesAt: shifted(slot.saleClosesAt) }, stored);
    return `The show now starts on ${venueTime(startsAt, slot.timeZone)}.`;
  }
  const explain = `It starts on ${venueTime(slot.startsAt, slot.timeZone)}. ${bookingsMove(slot)} Its end and the close of its sale move by as much.`;
  return html`
    <${Dialog} form=${form} title=${["Move ", text(nameOf(slot))]} explain=${explain} verb="Move show" send=${send}>
      <${Time} form=${form} slot=${slot} name="startsAt" label="New start, at the venue" required />
    <//>`;
}

export function CallOffDialog({ show }) {
  const form = useForm({ refundPercent: "100" });
  const send = (values) => post(path`/slots/${show.id}/call-off`, values).then(() => "The show is called off.");
  const explain = `Sales stop, ${plural(booked(show), "booked place is", "booked places are")} cancelled, and the customers are told. This cannot be undone.`;
  return html`
    <${Dialog} form=${form} title=${["Call off ", text(nameOf(show)), "?"]} explain=${explain} verb="Call off" danger send=${send}>
      <${NumberField} name="refundPercent" label="Refund at least, in percent" max=${100} required hint="A booking's policy may give more." />
      <${Field} name="reason" label="Reason, for the customers" maxlength="200" wide />
    <//>`;
}

export function DeleteShowDialog({ show }) {
  const own = show.offers?.filter((offer) => offer.slotIds.length === 1) ?? [];
  async function send() {
    await remove(path`/slots/${show.id}`).catch(unlessMissing);
    await Promise.all(own.map((offer) => remove(path`/offers/${offer.id}`).catch(unlessMissing)));
    location.hash = "/shows";
    return "The show is deleted.";
  }
  const explain = `It goes off sale and out of every list${own.length > 0 ? `, with its ${plural(own.length, "price")}` : ""}.`;
  return html`<${Dialog} title=${["Delete ", text(nameOf(show)), "?"]} explain=${explain} verb="Delete" danger send=${send} />`;
}
