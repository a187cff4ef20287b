// Calls /api/v1. The key travels in a header and never in a cookie, so another site cannot borrow it.

const stored = "pavane.operatorKey";

export const hasKey = () => sessionStorage.getItem(stored) !== null;

export function signOut() {
  sessionStorage.removeItem(stored);
  location.reload();
}

/** Keeps the key for this tab, if the API takes it for an operator's. */
export async function signIn(key) {
  await call("GET", "/sagas?limit=1", { key }).catch((problem) => {
    if (problem.code !== "UNAVAILABLE") throw problem; // the key is checked before the database is needed
  });
  sessionStorage.setItem(stored, key);
}

/** An answer other than 2xx. `down` says that the service was not there to give one. */
export class Problem extends Error {
  constructor(service, status, { code, detail, bookingId } = {}) {
    const down = !code || code === "ROUTE_NOT_FOUND" || code === "UNAVAILABLE";
    super(!down ? detail : `The ${service} service is not answering${code === "UNAVAILABLE" ? `: ${detail}` : ""}.`);
    Object.assign(this, { status, code, bookingId, down });
  }
}

const owners = {
  sagas: "tracker", bookings: "booking", offers: "booking", slots: "inventory",
  coupons: "promo", wallets: "ledger", accounts: "ledger", payments: "payment",
};

function ownerOf(url) {
  const [, resource, service] = url.split(/[/?]/);
  return owners[resource] ?? service;
}

// A number in JavaScript is exact to 15 digits, and an amount may have 19 or more. Longer ones are read as strings.
const parseExactly = (text) => JSON.parse(text.replace(/"(?:[^"\\]|\\.)*"|[-\d][\d.eE+-]*/g, (token) => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token)));

/** body is an object, or JSON text. */
export async function call(method, url, { body, headers, key } = {}) {
  const response = await fetch(`api/v1${url}`, {
    method,
    headers: { Authorization: `Bearer ${key ?? sessionStorage.getItem(stored)}`, ...(body && { "Content-Type": "application/json" }), ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
    cache: "no-store",
    signal: AbortSignal.timeout(method === "GET" ? 6000 : 20000),
  }).catch(() => {
    throw new Problem(ownerOf(url), 0);
  });
  if (response.status === 401 && key === undefined) signOut(); // the key was rotated away
  const answer = response.headers.get("Content-Type")?.includes("json") ? parseExactly(await response.text()) : undefined;
  if (!response.ok) throw new Problem(ownerOf(url), response.status, answer);
  return answer;
}

/** A tag for templates, which escapes each value as one segment of a path. */
export const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** Adds the parameters that are set. */
export function withQuery(url, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return query ? `${url}?${query}` : url;
}

export const get = (url, parameters) => call("GET", withQuery(url, parameters));

/** Is get for a part that a page can do without: it gives {value} or {problem}. */
export const attempt = (url, parameters) => get(url, parameters).then((value) => ({ value }), (problem) => ({ problem }));

/** Reads up to limit items, going on past the short pages that a search with several filters may give. */
export async function list(url, parameters, limit) {
  const page = { items: [], nextCursor: parameters.cursor };
  for (let calls = 0; calls === 0 || (page.nextCursor && page.items.length < limit && calls < 10); calls++) {
    const { items, nextCursor } = await get(url, { ...parameters, cursor: page.nextCursor, limit: limit - page.items.length });
    page.items.push(...items);
    page.nextCursor = nextCursor;
  }
  return page;
}

/** An Idempotency-Key. crypto.randomUUID is missing on a page served over plain HTTP. */
export const newKey = () => `console-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;
