import { call, get, list, newKey, path, withQuery } from "../lib/api.js";
import { dateTime, words } from "../lib/format.js";
import { ask, field, toast } from "../lib/forms.js";
import { live } from "../lib/live.js";
import { minorUnits, money } from "../lib/money.js";
import { button, heading, link, pagedTable, pageSize, panel, sagaLink, text, tile, tiles, walletLink } from "../lib/parts.js";
import { opener } from "./opener.js";

const prefix = "wallet:";

export function walletsPage(place) {
  return [
    heading("Wallets", "What each user can spend.", opener("User id", (id) => path`/wallets/${id}`)),
    live(place.signal, () => list("/accounts", { prefix, cursor: place.query.cursor }, pageSize), (page) =>
      panel(null, null, pagedTable(place, page, "Nobody has paid in yet. Open a user to make a deposit.", (a) => `${a.currency} ${a.id}`, [
        ["User", (a) => walletLink(a.id.slice(prefix.length))],
        ["Available", (a) => money(a.balance, a.currency), "number"],
      ])), 5000),
  ];
}

export function walletPage(place) {
  const { id } = place;
  const load = () => Promise.all([get(path`/wallets/${id}`), list(path`/accounts/${prefix + id}/entries`, { cursor: place.query.cursor }, pageSize)]);
  const view = live(place.signal, load, ([{ balances }, entries]) => [
    balances.length > 0 && tiles(balances.map((b) => tile("Available", money(b.available, b.currency), `${money(b.held, b.currency)} held`))),
    panel("Entries", "Oldest first", pagedTable(place, entries, "This wallet has no entries.", (e) => `${e.id}`, [
      ["When", (e) => dateTime(e.at)],
      ["Kind", (e) => words(e.kind)],
      ["Booking", (e) => e.bookingId && sagaLink(e.bookingId)],
      ["Other side", (e) => text(e.counterparty)],
      ["Amount", (e) => money(e.amount, e.currency), "number"],
    ])),
  ]);
  return [
    heading(text(id), "Wallet", link(withQuery("/sagas", { userId: id }), "Their sagas"), link(withQuery("/book", { userId: id }), "Try a booking"),
      button("Deposit", () => deposit(id, view.refresh), "primary")),
    view,
  ];
}

function deposit(userId, done) {
  const headers = { "Idempotency-Key": newKey() }; // one for the dialog, so that trying again cannot pay twice
  ask({
    title: "Pay into this wallet",
    explain: "The user can spend it at once. The ledger is append-only, so a deposit cannot be taken back.",
    fields: [
      field("Amount", "amount", { required: true, inputmode: "decimal", placeholder: "25.00" }),
      field("Currency", "currency", { required: true, maxlength: 3, placeholder: "EUR" }),
    ],
    verb: "Deposit",
    async act(values) {
      const currency = values.currency.toUpperCase();
      const amount = minorUnits(values.amount, currency);
      await call("POST", path`/wallets/${userId}/deposits`, { headers, body: `{"amount": ${amount}, "currency": ${JSON.stringify(currency)}}` });
      toast("good", `Paid in ${money(amount, currency)}.`);
      done();
    },
  });
}
