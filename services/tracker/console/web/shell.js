// The header, and the alerts beneath it that every page shows.

import { signOut } from "./lib/api.js";
import { h, patch } from "./lib/dom.js";
import { compact, plural } from "./lib/format.js";
import { button, link, notice, text } from "./lib/parts.js";
import { isOut, status } from "./lib/status.js";

/** Returns a function that marks the current section. */
export function startShell(sections) {
  const nav = h("nav", { "aria-label": "Sections" });
  let current;
  let system = {};
  const drawNav = () => patch(nav, sections.map((section) =>
    h("a", { href: `#/${section.name}`, "aria-current": section === current && "page" },
      section.title, system[section.counter] > 0 && h("span", { class: "counter" }, compact(system[section.counter])))));

  document.getElementById("top").append(
    button("Skip to content", () => document.querySelector("main").focus(), "skip"),
    h("a", { class: "brand", href: "#/" }, h("img", { src: "console/icon.svg", alt: "" }), "Pavane"),
    nav,
    h("div", { class: "actions" }, button("Theme", switchTheme, "quiet"), button("Sign out", signOut, "quiet")));
  addEventListener("keydown", searchOnSlash);

  (async function watch() {
    if (!document.hidden) {
      system = await status();
      drawNav();
      patch(document.getElementById("alerts"), outages(system),
        system.pause && notice("warn", h("b", null, "New bookings are paused: "), text(system.pause.reason)));
    }
    setTimeout(watch, 2000);
  })();

  return (section) => {
    current = section;
    drawNav();
    nav.querySelector("[aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
  };
}

function outages({ services }) {
  if (services.every((service) => service.down)) return notice("bad", h("b", null, "No service is answering."));
  return services.filter(isOut).map((service) => notice("bad",
    h("b", null, `The ${service.name} service is not ${service.down ? "answering" : "reading its topics"}.`),
    service.sagas > 0 && ` It holds up ${plural(service.sagas, "saga")}.`,
    service.stuck > 0 && [" ", link("/stuck", "See those that are stuck")]));
}

function searchOnSlash(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, select, dialog")) return;
  event.preventDefault();
  addEventListener("hashchange", () => document.querySelector("[name=bookingId]")?.focus(), { once: true });
  location.hash = "/sagas";
  document.querySelector("[name=bookingId]")?.focus();
}

const root = document.documentElement;
const storedTheme = "pavane.theme";
root.style.colorScheme = localStorage.getItem(storedTheme) ?? "";

// Switching back to the system's theme follows the system again.
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  root.style.colorScheme = root.style.colorScheme === other ? "" : other;
  localStorage.setItem(storedTheme, root.style.colorScheme);
}
