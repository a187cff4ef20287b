// What every page has: the header, and the tabs of its section.

import { withQuery } from "./lib/api.js";
import { compact, sum } from "./lib/format.js";
import { html, useRef, useWindowEvent } from "./lib/html.js";
import { isOperator, signOut, userName } from "./lib/session.js";
import { useStatus } from "./lib/status.js";
import { isBookingId } from "./ui/links.js";
import { Tabs, text } from "./ui/parts.js";

const offered = (sections) => sections.filter((section) => section.menu && (!section.operatorsOnly || isOperator()));

function counter(system, sections) {
  const n = sum(sections, (section) => system?.[section.counter] ?? 0);
  return n > 0 && html`<span class="counter">${compact(n)}</span>`;
}

export function Header({ sections, current }) {
  const system = useStatus();
  const menus = [...Map.groupBy(offered(sections), (section) => section.menu)];
  return html`
    <header id="top">
      <button type="button" class="skip" onClick=${() => document.querySelector("main").focus()}>Skip to content</button>
      <a class="brand" href="#/shows"><img src="console/icon.svg" alt="" />Pavane</a>
      <${Tabs} label="Sections" tabs=${menus.map(([menu, within]) => [`/${within[0].name}`, [menu, counter(system, within)], menu === current?.menu])} />
      <${SearchBox} />
      <div class="actions">
        <span class="who" title="Signed in as ${userName()}">${text(userName())}</span>
        <button type="button" class="quiet" onClick=${switchTheme}>Theme</button>
        <button type="button" class="quiet" onClick=${signOut}>Sign out</button>
      </div>
    </header>`;
}

export function SectionTabs({ sections, current }) {
  const system = useStatus();
  const siblings = offered(sections).filter((section) => section.menu === current?.menu);
  const tabs = siblings.map((section) => [`/${section.name}`, [section.title, counter(system, [section])], section === current]);
  return tabs.length > 1 && html`<${Tabs} label=${current.menu} tabs=${tabs} />`;
}

function SearchBox() {
  const input = useRef();
  useWindowEvent("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, select, dialog")) return;
    event.preventDefault();
    input.current.select();
  });
  useWindowEvent("hashchange", () => location.hash.startsWith("#/search") || (input.current.value = ""));
  function search(event) {
    event.preventDefault();
    const typed = input.current.value.trim();
    const id = typed.replace(/[….\s]/g, "").toLowerCase(); // it may be pasted with spaces in it, or with dots for its start
    if (isBookingId(id)) location.hash = `/bookings/${id}`;
    else location.hash = withQuery("/search", { q: /^[\da-f]{12}$/.test(id) ? id : typed });
  }
  return html`
    <form role="search" onSubmit=${search}>
      <input ref=${input} name="search" type="search" aria-label="Search" placeholder="Search" aria-keyshortcuts="/" maxlength="200" autocomplete="off" />
    </form>`;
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
