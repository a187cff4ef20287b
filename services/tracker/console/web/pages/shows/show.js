// One show: how it sells, its prices, bookings, seats and line.

import { get, path, unlessMissing, withQuery } from "../../lib/api.js";
import { count, duration, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { venueTime } from "../../lib/time.js";
import { Chart } from "../../ui/chart.js";
import { Action } from "../../ui/dialog.js";
import { nameOf } from "../../ui/links.js";
import { actorName, code, empty, facts, Heading, link, Loaded, notice, Panel, Tabs, text, tile, tiles } from "../../ui/parts.js";
import { Table } from "../../ui/table.js";
import { BookingList } from "../bookings/list.js";
import { NewPrice, priceColumns } from "../catalogue/prices.js";
import { CallOffDialog, DeleteShowDialog, EditShowDialog, MoveShowDialog } from "./edit.js";
import { fullness, sellLink } from "./list.js";
import { booked, loadShow, saleBadge } from "./sale.js";
import { SeatMap } from "./seats.js";

const views = {
  overview: ["Overview", Overview],
  bookings: ["Bookings", ({ show }) => html`<${Panel}><${BookingList} query=${{ slotId: show.id }} none="Nobody has booked it yet." /><//>`],
  seats: ["Seats", ({ show }) => html`<${Panel}><${SeatMap} slotId=${show.id} /><//>`],
  line: ["Waiting list", ({ show }) => html`
    <${Panel} title="Waiting for places" aside="Newest first. Freed places go to the oldest that fits.">
      <${BookingList} query=${{ slotId: show.id, awaiting: "places" }} none="Nobody is waiting." />
    <//>`],
};

export function ShowPage({ route, id, query }) {
  const loaded = useLoad(() => loadShow(id), [], 2000);
  const view = Object.hasOwn(views, query.view) ? query.view : "overview";
  const tabs = Object.entries(views).map(([name, [title]]) => [withQuery(route, { view: name }), title, name === view]);
  return html`
    ${!loaded.value && html`<${Heading} title=${text(id)} />`}
    <${Loaded} from=${loaded}>${(show) => html`
      <${Heading} title=${text(nameOf(show))} summary=${[saleBadge(show), venueTime(show.startsAt, show.timeZone)]}>
        ${!show.calledOff && html`
          <${Action} opens=${EditShowDialog} edits=${path`/slots/${id}`}>Edit<//>
          <${Action} opens=${MoveShowDialog} edits=${path`/slots/${id}`}>Move<//>
          <${Action} opens=${CallOffDialog} props=${{ show }}>Call off<//>`}
        ${!show.calledOff && booked(show) === 0 && html`<${Action} opens=${DeleteShowDialog} props=${{ show }}>Delete<//>`}
        ${sellLink(show, "Sell tickets", "primary")}
      <//>
      ${show.calledOff && html`<${CallOffProgress} show=${show} />`}
      ${tiles(
        tile("Sold", count(show.sold), fullness(show)),
        tile("Held", count(show.held), "not paid for yet"),
        tile("Free", count(show.available), `of ${count(show.capacity)}`),
        tile("Waiting", count(show.waiting ?? 0), "in line for places"))}
      <${Tabs} label="This show" tabs=${tabs} />
      <${views[view][1]} show=${show} />`}
    <//>`;
}

function CallOffProgress({ show }) {
  const { value } = useLoad(() => get(path`/call-offs/${show.id}`).catch(unlessMissing));
  const done = value?.done && booked(show) === 0;
  const progress = done ? `Every booking is cancelled, with ${value.refundPercent < 100 ? "at least " : ""}${value.refundPercent}% back.`
    : `Its bookings are being cancelled: ${plural(booked(show), "place")} to go.`;
  return notice(done ? "plain" : "warn", html`<b>Called off. </b>`, progress);
}

function Overview({ show }) {
  const time = (at) => at && venueTime(at, show.timeZone);
  const none = show.offers ? "It cannot be sold until it has a price." : "Prices are unknown while the booking service is away.";
  return html`
    <${Panel} title="Prices" aside=${!show.calledOff && html`<${NewPrice} show=${show}>Add a price<//>`}>
      <${Table} rows=${show.offers ?? []} columns=${priceColumns(show)} none=${none} />
    <//>
    <${Sale} slotId=${show.id} />
    <${Panel}>
      ${facts([
        ["Supplier", link(path`/payouts/${show.supplierId}`, text(show.supplierId))],
        ["Ends", time(show.endsAt)],
        ["Sale opens", time(show.saleOpensAt)],
        ["Sale closes", time(show.saleClosesAt ?? show.startsAt)],
        ["Most for one customer", show.maxPerUser],
        ["Id", code(show.id)],
        ["Last edited by", actorName(show.updatedBy)],
      ])}
    <//>`;
}

function Sale({ slotId }) {
  const loaded = useLoad(() => get("/sagas/sale", { slotId }), [], 5000);
  const { steps = [], stepSeconds, capped } = loaded.value ?? {};
  const series = [["completed", "good"], ["unfinished", "busy"], ["failed", "bad"], ["cancelled", "plain"]];
  const aside = steps.length > 0 && `${capped ? "The latest 20,000 bookings" : "Bookings"} per ${duration(stepSeconds * 1000)}, as they stand now`;
  return html`
    <${Panel} title="The sale" aside=${aside}>
      <${Loaded} from=${loaded}>${(sale) => (steps.length > 0 ? html`<${Chart} steps=${padded(sale)} series=${series} />` : empty("Nobody has booked it yet."))}<//>
    <//>`;
}

// Empty steps in front keep the first few bookings from filling the chart.
function padded({ steps, stepSeconds }) {
  const missing = Math.max(0, 30 - steps.length);
  const before = (_, i) => ({ at: new Date(steps[0].at) - (missing - i) * stepSeconds * 1000, completed: 0, unfinished: 0, failed: 0, cancelled: 0 });
  return [...Array.from({ length: missing }, before), ...steps];
}
