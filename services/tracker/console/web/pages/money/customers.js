// Customers: their wallets, bookings and addresses.

import { attempt, call, get, path, remove, unlessMissing } from "../../lib/api.js";
import { inWords, sentence } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { money } from "../../lib/money.js";
import { dateTime } from "../../lib/time.js";
import { Action, Dialog } from "../../ui/dialog.js";
import { Field, Filters, useForm } from "../../ui/form.js";
import { customerLink } from "../../ui/links.js";
import { badge, by, Heading, Loaded, notice, Panel, text, tile, tiles } from "../../ui/parts.js";
import { List } from "../../ui/table.js";
import { BookingList } from "../bookings/list.js";
import { balanceKey, DepositDialog, Entries, TransferDialog } from "./wallet.js";

const prefix = "wallet:";

export const WalletList = ({ q, ...props }) => html`
  <${List} url="/accounts" query=${{ prefix, q }} keyOf=${balanceKey} ...${props} columns=${[
    ["Customer", (a) => customerLink(a.id.slice(prefix.length))],
    ["Can spend", (a) => money(a.balance, a.currency), "number"],
  ]} />`;

export const CustomersPage = ({ route, query }) => html`
  <${Heading} title="Customers" summary="Those who have a wallet. One who has only paid by card is found through their bookings, or by their exact id." />
  <${Filters} route=${route} query=${query}><${Field} name="q" label="Customer" maxlength="200" /><//>
  <${Panel}>
    <${WalletList} q=${query.q} none=${query.q ? ["No wallet matches. Open the page of ", customerLink(query.q), "."] : "Nobody has a wallet yet."} />
  <//>`;

export function CustomerPage({ id }) {
  const account = prefix + id;
  const wallet = useLoad(() => get(path`/wallets/${id}`));
  const records = [path`/contacts/${id}`, path`/blocked-users/${id}`, path`/users/${id}/erasure`];
  const about = useLoad(() => Promise.all(records.map((url) => attempt(get(url).catch(unlessMissing)))));
  const [contact, block, erasure] = about.value?.map(({ value }) => value) ?? [];
  const funded = wallet.value?.balances.find((balance) => balance.available > 0);
  const takeOut = (kind) => ({ kind, account, owner: id, currency: funded.currency });
  const loadContact = async () => ({ contact: await get(path`/contacts/${id}`).catch(unlessMissing) });
  const [contactUnknown, blockUnknown] = about.value?.map(({ problem }) => problem) ?? [];
  const summary = [
    blockUnknown ? badge("plain", "Blocklist unknown") : block && badge("bad", ["Blocked", by(block.actor)]),
    contactUnknown ? "Their e-mail address cannot be read now" : (text(contact?.email) ?? "No e-mail address"),
  ];
  return html`
    <${Heading} title=${text(id)} summary=${about.value && summary}>
      <${Action} opens=${ContactDialog} props=${{ id }} load=${loadContact}>E-mail address<//>
      <${Action} opens=${BlockDialog} props=${{ id, block }}>${block ? "Unblock" : "Block"}<//>
      <${Action} opens=${EraseDialog} props=${{ id }}>Erase<//>
      ${funded && html`
        <${Action} opens=${TransferDialog} props=${takeOut("CORRECTION")}>Correct<//>
        <${Action} opens=${TransferDialog} props=${takeOut("WITHDRAWAL")}>Withdraw<//>`}
      <${Action} opens=${DepositDialog} props=${{ userId: id, currency: funded?.currency }} kind="primary">Pay in<//>
    <//>
    ${erasure && erasureNotice(erasure)}
    <${Loaded} from=${wallet}>
      ${({ balances }) => balances.length > 0 && tiles(balances.map(({ available, held, currency }) =>
        tile("Can spend", money(available, currency), held > 0 && `and ${money(held, currency)} is held for bookings under way`, { kind: "amount" })))}
    <//>
    <${Panel} title="Bookings"><${BookingList} query=${{ userId: id }} size=${10} none="They have not booked yet." /><//>
    <${Panel} title="Wallet" aside="Newest first"><${Entries} account=${account} none="No money has been in their wallet." /><//>`;
}

function ContactDialog({ id, contact }) {
  const form = useForm(contact);
  async function send({ email, language }) {
    await (email ? call("PUT", path`/contacts/${id}`, { body: { email, language } }) : contact && remove(path`/contacts/${id}`));
    return email ? "The address is saved." : "They have no address now.";
  }
  return html`
    <${Dialog} form=${form} title=${["E-mail address of ", text(id)]} explain="Confirmations and notices go there. Empty it to send none." verb="Save" send=${send}>
      <${Field} name="email" label="Address" inputmode="email" maxlength="254" wide />
      <${Field} name="language" label="Language" placeholder="en" maxlength="35" />
    <//>`;
}

function BlockDialog({ id, block }) {
  const verb = block ? "Unblock" : "Block";
  const send = () => call(block ? "DELETE" : "PUT", path`/blocked-users/${id}`).then(() => `They are ${verb.toLowerCase()}ed.`);
  const explain = block ? "They can book again." : "They cannot book, and the bookings that they have not paid for are cancelled.";
  return html`<${Dialog} title=${[`${verb} `, text(id), "?"]} explain=${explain} verb=${verb} danger=${!block} send=${send} />`;
}

function erasureNotice({ refusal, done, waitingOn, finishedAt, actor }) {
  if (refusal) return notice("warn", html`<b>The last erasure was refused. </b>`, text(sentence(refusal)));
  return done ? notice("plain", html`<b>Erased</b>`, by(actor), ` on ${dateTime(finishedAt)}.`)
    : notice("busy", html`<b>Being erased.</b>`, waitingOn.length > 0 && ` It waits on ${inWords(waitingOn)}.`);
}

const EraseDialog = ({ id }) => html`
  <${Dialog} title=${["Erase ", text(id), "?"]} verb="Erase" danger send=${() => remove(path`/users/${id}`).then(() => "The erasure has begun.")}
    explain="Their address, payment methods, metadata and words are cleared in every service, for good. Their id and the amounts stay on the books." />`;
