// Shows the page that the address names.

import { hasKey } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { heading } from "./lib/parts.js";
import { bookPage } from "./pages/book.js";
import { couponsPage } from "./pages/coupons.js";
import { deadLettersPage } from "./pages/deadletters.js";
import { overviewPage } from "./pages/overview.js";
import { reviewsPage } from "./pages/reviews.js";
import { sagaPage } from "./pages/saga.js";
import { searchPage, stuckPage } from "./pages/search.js";
import { signInPage } from "./pages/signin.js";
import { slotPage, slotsPage } from "./pages/slots.js";
import { walletPage, walletsPage } from "./pages/wallets.js";
import { startShell } from "./shell.js";

// `one` is the page for /name/ID, and `counter` a number in the system's status.
const sections = [
  { name: "", title: "Flow", page: overviewPage },
  { name: "sagas", title: "Sagas", page: searchPage, one: sagaPage },
  { name: "stuck", title: "Stuck", page: stuckPage, counter: "stuck" },
  { name: "reviews", title: "Reviews", page: reviewsPage, counter: "reviews" },
  { name: "dead-letters", title: "Dead letters", page: deadLettersPage, counter: "deadLetters" },
  { name: "slots", title: "Slots", page: slotsPage, one: slotPage },
  { name: "coupons", title: "Coupons", page: couponsPage },
  { name: "wallets", title: "Wallets", page: walletsPage, one: walletPage },
  { name: "book", title: "Try a booking", page: bookPage },
];

const main = document.querySelector("main");
let visit;

function show(markSection) {
  visit?.abort();
  visit = new AbortController();
  document.querySelector("dialog")?.close(); // it asked about the page that was left
  const [route, search] = (location.hash.slice(1) || "/").split(/\?(.*)/);
  const [, name, id] = route.split("/");
  const section = sections.find((s) => s.name === name);
  const page = id ? section?.one : section?.page;
  const decoded = new URLSearchParams(`id=${id?.replaceAll("+", "%2B")}`).get("id"); // it takes a stray % as it is
  const place = { route, id: decoded, query: Object.fromEntries(new URLSearchParams(search)), signal: visit.signal };
  document.title = `${section?.title ?? "Not found"} · Pavane`;
  markSection(section);
  main.replaceChildren(h("div", { class: "stack" }, page ? page(place) : heading("There is no such page")));
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

function start() {
  const markSection = startShell(sections);
  addEventListener("hashchange", () => show(markSection));
  show(markSection);
}

if (hasKey()) start();
else main.replaceChildren(signInPage(start));
