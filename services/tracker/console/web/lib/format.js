// Numbers and times as text. Times are in the browser's zone.

export const count = (n) => (typeof n === "string" ? BigInt(n) : n).toLocaleString("en");

export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;

export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

export const rate = (perSecond) => (perSecond >= 1 ? `${compact(perSecond)}/s` : `${Math.round(perSecond * 60)}/min`);

export function duration(ms) {
  for (const [unit, size] of [["d", 86_400_000], ["h", 3_600_000], ["min", 60_000], ["s", 1000]]) {
    if (ms >= size) return `${Number((ms / size).toFixed(ms < 10 * size ? 1 : 0))} ${unit}`;
  }
  return `${Math.round(ms)} ms`;
}

export const between = (from, to) => new Date(to) - new Date(from);

export const ago = (time) => (between(time, Date.now()) < 1000 ? "just now" : `${duration(between(time, Date.now())).replace(/\.\d/, "")} ago`);

export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

export const dateTime = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" });

export const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);

/** MANUAL_REVIEW becomes "Manual review". */
export const words = (code) => code[0] + code.slice(1).toLowerCase().replaceAll("_", " ");
