// Amounts are counts of minor units. They pass through BigInt and strings, never through a float.

const decimals = new Map(Object.entries(await (await fetch("console/decimals.json")).json()));

export const currencies = [...decimals.keys()];

export const total = (items, of) => items.reduce((sum, item) => sum + BigInt(of(item)), 0n);

export const minus = (a, b) => BigInt(a) - BigInt(b);

function split(minor, places) {
  const digits = String(minor).replace("-", "").padStart(places + 1, "0");
  return [digits.slice(0, digits.length - places), places > 0 ? `.${digits.slice(-places)}` : ""];
}

/** 123450 in EUR is "1,234.50 EUR", which no line break parts. */
export function money(minor, currency) {
  if (!decimals.has(currency)) return `${minor} ${currency} (minor units)`;
  const [whole, fraction] = split(minor, decimals.get(currency));
  return `${minor < 0 ? "−" : ""}${BigInt(whole).toLocaleString("en")}${fraction}\u00a0${currency}`;
}

/** Amounts in several currencies neither add up nor compare, so this gives one for each: amountOf(its items). */
export const perCurrency = (items, amountOf) => [...Map.groupBy(items, (item) => item.currency)].map(([currency, some]) => money(amountOf(some), currency));

/** An amount as it is put into a field: "1234.50". */
export const typedAmount = (minor, currency) => (minor === undefined ? "" : split(minor, decimals.get(currency) ?? 0).join(""));

export function currencyCode(text) {
  const code = text.trim().toUpperCase();
  if (!decimals.has(code)) throw new Error("Give a currency's three letters, such as EUR.");
  return code;
}

// Each way to write a number gives its whole part and its decimals. The first that fits is taken.
const notations = [
  /^(\d+)(?:\.(\d+))?$/, // 1234.50
  /^([1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$/, // 1,234.50
  /^(\d+),(\d+)$/, // 1234,50
  /^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$/, // 1.234,50
  /^([1-9]\d{0,2}(?:[\s'’]\d{3})+)(?:[.,](\d+))?$/, // 1 234,50
];

/** Turns "12.50" or "12,50" into 1250n. It refuses what it would have to round or guess. */
export function minorUnits(text, currency) {
  const places = decimals.get(currency);
  if (places === undefined) throw new Error("Give the currency first.");
  const [, whole, fraction = ""] = notations.map((notation) => text.match(notation)).find(Boolean) ?? [];
  if (whole === undefined) throw new Error("Write an amount such as 25.50.");
  if (places >= 3 && /^[1-9]\d{0,2},\d{3}$/.test(text)) throw new Error(`Write ${text.replace(",", "")} or ${text.replace(",", ".")}: it could be either.`);
  if (fraction.length > places) throw new Error(`${currency} has ${places || "no"} decimals.`);
  const amount = BigInt(whole.replace(/\D/g, "") + fraction.padEnd(places, "0"));
  if (amount >= 2n ** 63n) throw new Error("That is too large.");
  return amount;
}
