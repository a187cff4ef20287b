// Amounts are counts of minor units. They pass through BigInt and strings, never through a float.

const decimals = new Map(Object.entries(await (await fetch("console/decimals.json")).json()));

export function money(minor, currency) {
  const places = decimals.get(currency);
  if (places === undefined) return `${minor} ${currency} (minor units)`;
  const amount = BigInt(minor);
  const size = amount < 0n ? -amount : amount;
  const unit = 10n ** BigInt(places);
  const fraction = places > 0 ? `.${String(size % unit).padStart(places, "0")}` : "";
  return `${amount < 0n ? "−" : ""}${(size / unit).toLocaleString("en")}${fraction} ${currency}`;
}

/** Turns "12.50" into 1250n. It refuses what it would have to round or guess. */
export function minorUnits(text, currency) {
  const places = decimals.get(currency);
  if (places === undefined) throw new Error(`${currency} is not an ISO 4217 currency code.`);
  const [, whole, fraction = ""] = text.trim().match(/^(\d+)(?:\.(\d+))?$/) ?? [];
  if (whole === undefined) throw new Error("Write the amount in digits, with a point before any decimals.");
  if (fraction.length > places) throw new Error(`${currency} has ${places} decimals.`);
  return BigInt(whole + fraction.padEnd(places, "0"));
}
