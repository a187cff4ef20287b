import { attempt, call, get, list, path, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { ask, toast } from "../lib/forms.js";
import { live } from "../lib/live.js";
import { button, code, empty, facts, heading, link, notice, pagedTable, pageSize, panel, sagaLink, table, text, when } from "../lib/parts.js";
import { status } from "../lib/status.js";

export const deadLettersPage = (place) => (place.query.service ? lettersPage(place) : groupsPage(place));

function groupsPage({ signal }) {
  const view = live(signal, status, ({ services }) => {
    const groups = services.flatMap((s) => s.deadLetterGroups.map((group) => ({ ...group, service: s.name }))).sort((a, b) => b.count - a.count);
    const address = ({ service, cause, topic }) => withQuery("/dead-letters", { service, cause, topic });
    return panel(null, null, groups.length === 0 ? empty(`No service${services.some((s) => s.down) ? " that answers" : ""} has a dead letter.`) : table(groups, address, [
      ["Cause", (g) => link(address(g), text(g.cause))],
      ["Service", (g) => g.service],
      ["Topic", (g) => code(g.topic)],
      ["Records", (g) => count(g.count), "number"],
      ["Actions", (g) => groupButtons(g, view.refresh), "buttons"],
    ]));
  });
  return [heading("Dead letters", "Records that a service could not read or store, kept whole and grouped by cause."), view];
}

function lettersPage(place) {
  const { service, cause, topic, cursor } = place.query;
  const view = live(place.signal, () => list(path`/dead-letters/${service}`, { cause, topic, cursor }, pageSize), (page) =>
    panel(null, null, pagedTable(place, page, "None is left.", (letter) => letter.id, [
      ["Record", (l) => code(`${l.partition}:${l.offset}`)],
      ["Booking", (l) => l.bookingId && sagaLink(l.bookingId)],
      ["Error", (l) => text(l.error)],
      ["Retries", (l) => l.retries, "number"],
      ["Parked", (l) => when(l.parkedAt), "number"],
      ["Actions", (l) => [
        button("Inspect", () => inspect(service, l, view.refresh).catch(report)),
        button("Retry", () => retry(service, l).catch(report).finally(view.refresh)),
        button("Drop", () => drop(service, l, view.refresh)),
      ], "buttons"],
    ])));
  return [heading(text(cause ?? "Dead letters"), ["Set aside by ", h("b", null, service), topic && [" from ", code(topic)]], link("/dead-letters", "← All causes")), view];
}

const report = (problem) => toast("bad", problem.message);

const sendAgain = (service, letter) => call("POST", path`/dead-letters/${service}/${letter.id}/retry`);

const remove = (service, letter) => call("DELETE", path`/dead-letters/${service}/${letter.id}`);

async function retry(service, letter) {
  await sendAgain(service, letter);
  toast("good", "The record went through.");
}

async function inspect(service, { id }, done) {
  const letter = await get(path`/dead-letters/${service}/${id}`);
  ask({
    title: `${letter.topic}, partition ${letter.partition}, offset ${letter.offset}`,
    explain: text(letter.error),
    fields: [
      facts([["key", printable(atob(letter.key ?? ""))], ...(letter.headers ?? []).map(({ key, value }) => [printable(atob(key ?? "")), printable(atob(value ?? ""))])]),
      h("pre", { tabindex: 0 }, hexDump(atob(letter.value ?? ""))),
    ],
    verb: "Retry",
    act: () => retry(service, letter).finally(done),
  });
}

const printable = (bytes) => bytes.replace(/[^ -~]/g, "·");

function hexDump(bytes) {
  const shown = 2048;
  const hex = (line) => [...line].map((byte) => byte.charCodeAt(0).toString(16).padStart(2, "0")).join(" ");
  const lines = (bytes.slice(0, shown).match(/[^]{1,16}/g) ?? []).map((line) => `${hex(line).padEnd(49)}${printable(line)}`);
  return [...lines, `${plural(bytes.length, "byte")}${bytes.length > shown ? `, of which ${shown} are shown` : ""}`].join("\n");
}

async function drop(service, letter, done) {
  const saga = letter.bookingId && (await attempt(path`/sagas/${letter.bookingId}`)).value;
  ask({
    title: "Drop this record?",
    explain: "It is deleted, and its event is never acted on.",
    fields: saga?.waitingOn
      ? notice("warn", "Booking ", code(saga.bookingId), ` is waiting on ${saga.waitingOn}, and may stay stuck for good.`)
      : !saga && notice("warn", "The tracker cannot tell which saga it belongs to. If one needs it, that saga stays stuck."),
    verb: "Drop", danger: true,
    act: () => remove(service, letter).finally(done),
  });
}

function groupButtons(group, done) {
  const records = plural(group.count, "record");
  const forAll = (verb, explain, act) => button(`${verb} all`, () => ask({
    title: `${verb} ${records}?`, explain, verb, danger: act === remove,
    act: (_, dialog) => workThrough(group, act, dialog).finally(done),
  }));
  return [
    forAll("Retry", "Each is tried once more, byte for byte. Those that fail again stay here.", sendAgain),
    forAll("Drop", "They are deleted, and their events are never acted on. Any saga that needs one of them stays stuck for good.", remove),
  ];
}

// It takes no more records than the operator was asked about, and stops if the dialog is closed.
async function workThrough({ service, cause, topic, count: agreed }, act, dialog) {
  const progress = dialog.querySelector("p");
  let [done, failed, cursor] = [0, 0, undefined];
  do {
    const page = await get(path`/dead-letters/${service}`, { cause, topic, cursor, limit: Math.min(10, agreed - done - failed) });
    for (const { reason: problem } of await Promise.allSettled(page.items.map((letter) => act(service, letter)))) {
      if (problem?.down) throw problem;
      if (problem) failed++;
      else done++;
    }
    progress.textContent = `${count(done + failed)} of ${count(agreed)}…`;
    cursor = page.nextCursor;
  } while (cursor && dialog.open && done + failed < agreed);
  toast(failed > 0 ? "warn" : "good", `${plural(done, "record")} done${failed > 0 ? `; ${count(failed)} failed and stay here` : ""}.`);
}
