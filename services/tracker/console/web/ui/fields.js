// Fields for numbers, money and times.

import { count } from "../lib/format.js";
import { html } from "../lib/html.js";
import { currencies, currencyCode, minorUnits, money } from "../lib/money.js";
import { instant, isZone, wallClock } from "../lib/time.js";
import { Field, readField } from "./form.js";

/** What read makes of the text, or undefined while that is wrong. It is for what a form shows as one types. */
export const soFar = (read, typed) => readField({ read }, typed).value;

export const faultSoFar = (read, typed) => readField({ read }, typed).fault;

export const wholeNumber = (min, max) => (text) => {
  const n = /^(\d+|\d{1,3}([, ]\d{3})+)\s*%?$/.test(text) ? Number(text.replace(/\D/g, "")) : NaN;
  if (!(n >= min && n <= max)) throw new Error(`Give a whole number from ${count(min)} to ${count(max)}.`);
  return n;
};

export const NumberField = ({ min = 0, max = 1_000_000_000, ...field }) => html`<${Field} inputmode="numeric" read=${wholeNumber(min, max)} ...${field} />`;

/** It says how it has understood what is typed. */
export function MoneyField({ form, currency: typedCurrency, hint, ...field }) {
  const currency = soFar(currencyCode, typedCurrency);
  const read = (text) => minorUnits(text, currency);
  const show = (minor) => money(minor, currency);
  const amount = soFar(read, form.typed[field.name]);
  return html`<${Field} inputmode="decimal" read=${read} show=${show} hint=${amount === undefined ? hint : show(amount)} ...${field} />`;
}

const storedCurrency = "pavane.currency";

/** The currency that was last used in this browser. */
export const usualCurrency = () => localStorage.getItem(storedCurrency) ?? "EUR";

export function CurrencyField(field) {
  function read(text) {
    localStorage.setItem(storedCurrency, currencyCode(text));
    return currencyCode(text);
  }
  return html`<${Field} name="currency" label="Currency" maxlength="3" suggestions=${currencies} read=${read} ...${field} />`;
}

export function ZoneField(field) {
  function read(zone) {
    if (!isZone(zone)) throw new Error("Give a time zone such as Europe/Paris.");
    return Intl.supportedValuesOf("timeZone").find((known) => known.toLowerCase() === zone.toLowerCase()) ?? zone;
  }
  return html`<${Field} name="timeZone" label="Time zone of the venue" suggestions=${Intl.supportedValuesOf("timeZone")} read=${read} ...${field} />`;
}

/** A time on a clock in `zone`. While it shows `stored`, that stays as it is, to the second. */
export function TimeField({ zone, stored, ...field }) {
  function read(wall) {
    if (!isZone(zone)) throw new Error("Give the time zone first.");
    return stored && wallClock(stored, zone) === wall ? stored : instant(wall, zone);
  }
  return html`<${Field} type="datetime-local" max="9999-12-31T23:59" read=${read} ...${field} />`;
}
