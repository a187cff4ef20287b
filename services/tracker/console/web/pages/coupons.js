import { get, list, path, withQuery } from "../lib/api.js";
import { count, dateTime, plural } from "../lib/format.js";
import { live } from "../lib/live.js";
import { money } from "../lib/money.js";
import { code, heading, meter, pagedTable, pageSize, panel, text } from "../lib/parts.js";
import { opener } from "./opener.js";

export function couponsPage(place) {
  const { code: only, cursor } = place.query;
  const load = async () => (only ? { items: [await get(path`/coupons/${only}`)] } : list("/coupons", { cursor }, pageSize));
  return [
    heading("Coupons", "Reserved uses count against a cap until their booking ends.", opener("Coupon code", (typed) => withQuery("/coupons", { code: typed }))),
    live(place.signal, load, (page) =>
      panel(null, null, pagedTable(place, page, "There are no coupons yet. Make one with PUT /coupons/{code} or pavane import coupons.", (c) => c.code, [
        ["Code", (c) => code(text(c.code))],
        ["Discount", (c) => (c.percentOff ? `${c.percentOff}%` : money(c.amountOff, c.currency))],
        ["Conditions", conditions],
        ["Used", (c) => c.maxUses !== undefined && meter(c.maxUses, ["good", c.redeemed], ["busy", c.reserved])],
        ["Redeemed", (c) => count(c.redeemed), "number"],
        ["Reserved", (c) => count(c.reserved), "number"],
        ["Cap", (c) => (c.maxUses === undefined ? "none" : count(c.maxUses)), "number"],
      ]))),
  ];
}

function conditions(c) {
  return [
    c.stackable && "stackable",
    c.maxUsesPerUser && `${count(c.maxUsesPerUser)} per user`,
    c.minSubtotal && `from ${c.currency ? money(c.minSubtotal, c.currency) : `${count(c.minSubtotal)} minor units`}`,
    c.slotIds && plural(c.slotIds.length, "slot"),
    c.validFrom && `from ${dateTime(c.validFrom)}`,
    c.validUntil && `until ${dateTime(c.validUntil)}`,
  ].filter(Boolean).join(" · ");
}
