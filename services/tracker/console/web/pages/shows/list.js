import { get, path } from "../../lib/api.js";
import { count } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { isOperator } from "../../lib/session.js";
import { localZone, startOfDay, venueTime, wallClock } from "../../lib/time.js";
import { Field, Filters } from "../../ui/form.js";
import { showLink } from "../../ui/links.js";
import { detail, Heading, link, meter, Panel, text } from "../../ui/parts.js";
import { List } from "../../ui/table.js";
import { NewShow } from "./edit.js";
import { isOpen, lowestPrice, saleBadge, withOffers } from "./sale.js";

export const fullness = (slot) => meter(slot.capacity, ["good", slot.sold], ["busy", slot.held]);

export const sellLink = (show, label, kind = "") => isOperator() && isOpen(show) && link(path`/sell/${show.id}`, label, `button ${kind}`);

export const ShowList = (props) => html`
  <${List} url="/slots" complete=${withOffers} ...${props} columns=${[
    ["Show", (show) => [html`<b>${showLink(show)}</b>`, detail(text(show.supplierId))], "lead"],
    ["Starts", (show) => venueTime(show.startsAt, show.timeZone), "start"],
    ["Sale", saleBadge],
    ["Sold", (show) => [fullness(show), detail(`${count(show.sold)} of ${count(show.capacity)}`), detail(show.waiting > 0 && `${count(show.waiting)} waiting`)]],
    ["Free", (show) => count(show.available), "number"],
    ["Price", lowestPrice, "number"],
    isOperator() && ["Actions", (show) => sellLink(show, "Sell"), "buttons"],
  ]} />`;

export function ShowsPage({ route, query }) {
  const { q, from, to } = query;
  const isFiltered = Boolean(q || from || to);
  const first = isFiltered ? from : wallClock(Date.now(), localZone).slice(0, 10);
  const slots = { q, from: first && startOfDay(first), to: to && startOfDay(to, 1) };
  const anyShow = useLoad(async () => (await get("/slots", { limit: 1 })).items.length > 0, [], 10_000);
  if (anyShow.value === false) return html`<${Welcome} />`;
  return html`
    <${Heading} title="Shows" summary=${isFiltered ? "Those that match." : "From today on, each in its venue's time."}><${NewShow}>New show<//><//>
    <${Filters} route=${route} query=${query}>
      <${Field} name="q" label="Name" maxlength="200" />
      <${Field} name="from" label="From" type="date" />
      <${Field} name="to" label="To" type="date" />
    <//>
    <${Panel}><${ShowList} query=${slots} none=${isFiltered ? "No show matches." : "No show is coming up. Give a name or dates to find earlier ones."} /><//>`;
}

const Welcome = () => html`
  <section class="panel welcome">
    <h1>Sell your first ticket</h1>
    <p class="muted">Nothing is on sale yet. Three steps lead to a sale.</p>
    <ol>
      <li><b>Put a show on sale.</b> Give it a name, a date, a number of places and a price.</li>
      <li><b>Sell a ticket.</b> You see the price first, and take a card or money at the counter.</li>
      <li><b>Pay out.</b> What each show takes is kept for its supplier, less any refunds.</li>
    </ol>
    <div class="actions">
      <${NewShow}>Create a show<//>
      ${isOperator() ? link("/import", "Import a file", "button") : "An operator can create the first show."}
    </div>
  </section>`;
