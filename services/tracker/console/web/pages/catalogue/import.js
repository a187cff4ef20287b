// Loads a file. The server reads it, as `pavane import` does, and says which edits it comes to; this shows them, and then makes them.

import { call, post, read, save, stringify, unlessMissing, withQuery } from "../../lib/api.js";
import { count, inWords, plural, sentence } from "../../lib/format.js";
import { html, useState } from "../../lib/html.js";
import { money } from "../../lib/money.js";
import { localZone, venueTime } from "../../lib/time.js";
import { Action, ProgressDialog } from "../../ui/dialog.js";
import { ZoneField } from "../../ui/fields.js";
import { Field, Form, useForm } from "../../ui/form.js";
import { detail, Heading, notice, Panel, text } from "../../ui/parts.js";
import { Table } from "../../ui/table.js";

const kinds = {
  slots: ["Shows", "id, name, startsAt, capacity, supplierId, price, currency, policyId"],
  offers: ["Prices", "id, name, slotIds, price, currency, policyId"],
  policies: ["Refund policies", "id, active, tiers"],
  coupons: ["Coupons", "code, percentOff, maxUses, validUntil"],
  deposits: ["Deposits into wallets", "id, userId, amount, currency"],
};

const previewedRows = 20;

export function ImportPage() {
  const form = useForm({ kind: "slots", timeZone: localZone });
  const [shown, setShown] = useState();
  async function preview({ kind, timeZone, file }) {
    if (file.size > 2 ** 20) throw new Error("The file is over 1 MiB. Split it, or load it with pavane import.");
    setShown({ plan: await call("POST", withQuery(`/imports/${kind}`, { timeZone }), { body: file }), timeZone, typed: form.typed });
  }
  const { plan, outcome, timeZone } = shown?.typed === form.typed ? shown : {};
  return html`
    <${Heading} title="Import" summary="Load a spreadsheet. Nothing is stored until you have seen how it is understood." />
    <${Form} form=${form} kind="panel stack" send=${preview} buttons=${html`<button class=${plan ? "" : "primary"}>Preview</button>`}>
      <div class="fields">
        <${Field} name="kind" label="It lists" options=${Object.entries(kinds).map(([kind, [title]]) => [kind, title])} />
        <${ZoneField} label="Its times are in" required />
        <${Field} name="file" label="File" type="file" required wide hint="Excel, CSV or JSON, with columns such as ${kinds[form.typed.kind][1]}." />
      </div>
    <//>
    ${outcome ? html`<${Outcome} ...${outcome} />`
      : plan && html`<${Preview} plan=${plan} timeZone=${timeZone} done=${(result) => setShown({ ...shown, outcome: result })} />`}`;
}

const lines = (role, all) => html`<div role=${role}><ul class="lines">${all.map((line) => html`<li>${text(sentence(line))}</li>`)}</ul></div>`;

function Preview({ plan: { faults, summary, rows }, timeZone, done }) {
  if (faults.length > 0) return html`<${Panel} title="The file cannot be loaded">${lines("alert", faults)}<//>`;
  const first = rows.slice(0, previewedRows).map(({ row, id, edits, deposit }) => ({ row, id, cells: Object.assign({}, deposit, ...(edits ?? []).map((edit) => edit.set)) }));
  const names = [...new Set(first.flatMap(({ cells }) => Object.keys(cells)))].filter((name) => name !== "id" && name !== "timeZone");
  const load = rows.length > 0 && html`<${Action} opens=${LoadDialog} props=${{ rows, done }} kind="primary">Import ${plural(rows.length, "row")}<//>`;
  return html`
    <${Panel} title="Preview" aside=${load}>
      ${lines("status", summary)}
      <div class="scrolls" tabindex="0" role="group" aria-label="The first rows">
        <${Table} rows=${first} keyOf=${({ row }) => row} none="It has no rows." columns=${[
          ["Row", ({ row }) => row],
          ["Id", ({ id }) => text(id)],
          ...names.map((name) => [titleOf(name), ({ cells }) => text(cellInWords(name, cells, timeZone)), "unbroken"]),
        ]} />
      </div>
      ${rows.length > previewedRows && html`<div class="pager">${detail(`And ${plural(rows.length - previewedRows, "more row")}.`)}</div>`}
    <//>`;
}

const titleOf = (name) => name[0].toUpperCase() + name.slice(1).replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

function cellInWords(name, cells, timeZone) {
  const value = cells[name];
  if (value === undefined || value === null) return value === null && "none";
  if (["unitPrice", "amountOff", "minSubtotal", "amount"].includes(name) && cells.currency) return money(value, cells.currency);
  if (/At$|^valid/.test(name)) return venueTime(value, cells.timeZone ?? timeZone);
  if (name === "seats") return plural(value.length, "seat");
  return typeof value === "object" ? stringify(value) : String(value);
}

async function edit({ edits }) {
  const whole = await Promise.all(edits.map(async ({ path, set, needs = [] }) => {
    const stored = await read(path).catch(unlessMissing);
    const body = Object.fromEntries(Object.entries({ ...stored?.body, ...set }).filter(([, value]) => value !== null));
    const lacking = needs.filter((name) => body[name] === undefined);
    if (lacking.length > 0) throw new Error(`It is new, so it needs ${inWords(lacking)}.`);
    return [path, body, stored];
  }));
  const [first, price] = whole; // only a show has a second edit
  await save(...first);
  if (!price) return;
  await save(...price).catch((problem) => {
    throw problem.down ? problem : new Error(`The show is stored, but not its price. ${problem.message}`);
  });
}

// Each gives, for every row, why it was refused, if it was.
const editAll = (rows) => Promise.all(rows.map((row) => edit(row).catch((problem) => (problem.down ? Promise.reject(problem) : { refusal: problem.message }))));

async function depositAll(rows) {
  const { results } = await post("/deposits", { deposits: rows.map((row) => row.deposit) });
  return results.map(({ problem, repeated }) => ({ refusal: problem?.detail, repeated }));
}

function LoadDialog({ rows, done }) {
  async function send(goesOn) {
    const [loadAll, size] = rows[0].deposit ? [depositAll, 400] : [editAll, 6];
    const results = [];
    while (results.length < rows.length && goesOn(results.length)) {
      const some = rows.slice(results.length, results.length + size);
      results.push(...(await loadAll(some)).map((result, i) => ({ ...some[i], ...result })));
    }
    done({ results, total: rows.length });
  }
  return html`
    <${ProgressDialog} title="Import ${plural(rows.length, "row")}?" verb="Import" total=${rows.length} send=${send}
      explain="What the file leaves out stays as it is. Loading a file twice changes nothing, so you can stop and load it again." />`;
}

function Outcome({ results, total }) {
  const refused = results.filter((result) => result.refusal);
  const repeats = results.filter((result) => result.repeated).length;
  const loaded = results.length - refused.length - repeats;
  return html`
    <div role="status">
      ${notice(loaded + repeats === total ? "good" : "warn", html`<b>Loaded ${count(loaded)} of ${plural(total, "row")}.</b>`,
        repeats > 0 && ` ${plural(repeats, "deposit was", "deposits were")} paid in before, and not again.`)}
    </div>
    ${refused.length > 0 && html`
      <${Panel} title="Refused" aside=${refused.length > 100 && `The first 100 of ${count(refused.length)}`}>
        <${Table} rows=${refused.slice(0, 100)} keyOf=${({ row }) => row}
          columns=${[["Row", ({ row }) => row], ["Id", ({ id }) => text(id)], ["Why", ({ refusal }) => text(refusal), "lead"]]} />
      <//>`}`;
}
