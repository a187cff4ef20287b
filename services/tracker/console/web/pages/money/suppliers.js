// What each supplier is owed, and paying it out.

import { get, path, unlessMissing } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { money } from "../../lib/money.js";
import { isOperator } from "../../lib/session.js";
import { Action } from "../../ui/dialog.js";
import { Field, Filters } from "../../ui/form.js";
import { detail, Heading, link, Loaded, Panel, text } from "../../ui/parts.js";
import { List, Table } from "../../ui/table.js";
import { balanceKey, Entries, TransferDialog } from "./wallet.js";

const prefix = "supplier:";

const ownerOf = (account) => account.id.slice(prefix.length);

function transferButtons(account) {
  const from = { account: account.id, owner: ownerOf(account), currency: account.currency };
  return account.balance > 0 && html`
    <${Action} opens=${TransferDialog} props=${{ ...from, kind: "COMMISSION" }}>Take commission<//>
    <${Action} opens=${TransferDialog} props=${{ ...from, kind: "PAYOUT", amount: account.balance }}>Pay out<//>`;
}

const balances = () => ({
  keyOf: balanceKey,
  columns: [
    ["Supplier", (a) => link(path`/payouts/${ownerOf(a)}`, text(ownerOf(a)))],
    ["Is owed", (a) => [html`<b>${money(a.balance, a.currency)}</b>`, a.balance < 0 && detail("It owes you for refunds since its payout")], "number"],
    isOperator() && ["Actions", transferButtons, "buttons"],
  ],
});

export const SuppliersPage = ({ route, query }) => html`
  <${Heading} title="Payouts" summary="What each supplier is owed: its sales before discounts, less refunds, commission and earlier payouts." />
  <${Filters} route=${route} query=${query}><${Field} name="q" label="Supplier" maxlength="200" /><//>
  <${Panel}><${List} url="/accounts" query=${{ prefix, q: query.q }} none=${query.q ? "No supplier matches." : "Nothing has been sold yet."} ...${balances()} /><//>`;

export function SupplierPage({ id }) {
  const account = useLoad(() => get(path`/accounts/${prefix + id}`).catch(unlessMissing).then((found) => found?.balances ?? []));
  return html`
    <${Heading} title=${text(id)} summary="Supplier" />
    <${Panel}><${Loaded} from=${account}>${(rows) => html`<${Table} rows=${rows} none="It is owed nothing yet." ...${balances()} />`}<//><//>
    <${Panel} title="Statement" aside="Newest first"><${Entries} account=${prefix + id} none="It has sold nothing yet." /><//>`;
}
