// Records that services have set aside. Each service that reads a bad record keeps its own copy, and here they count as one.

import { attempt, get, path, post, remove, withQuery } from "../../lib/api.js";
import { count, inWords, plural, sum } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { useStatus } from "../../lib/status.js";
import { Action, Dialog, ProgressDialog, toast } from "../../ui/dialog.js";
import { bookingLink } from "../../ui/links.js";
import { code, facts, Heading, link, Loaded, notice, Panel, text, when } from "../../ui/parts.js";
import { Table } from "../../ui/table.js";

const mostListed = 100;

const keepers = (copies) => inWords([...new Set(copies.map((copy) => copy.service))]);

const urlOf = ({ service, id }) => path`/dead-letters/${service}/${id}`;

const retry = (copy) => post(`${urlOf(copy)}/retry`);

const drop = (copy) => remove(urlOf(copy));

async function copiesIn({ service, cause, topic }, limit, cursor) {
  const page = await get(path`/dead-letters/${service}`, { cause, topic, cursor, limit });
  return { ...page, items: page.items.map((letter) => ({ ...letter, service })) };
}

export function DeadLettersPage({ query: { cause, topic } }) {
  const system = useStatus();
  const group = system?.deadLetterGroups.find((g) => g.cause === cause && g.topic === topic);
  const summary = "Records that could not be read or stored. Every service that reads such a record keeps a copy, and what you do here goes for all copies.";
  return html`
    <${Heading} title=${cause ? text(cause) : "Dead letters"} summary=${cause ? ["From ", code(topic)] : summary}>${cause && link("/dead-letters", "All causes", "button")}<//>
    <${Loaded} from=${{ value: system }}>${() => (cause ? html`<${Records} shares=${group?.shares ?? []} />` : html`<${Groups} system=${system} />`)}<//>`;
}

const address = ({ cause, topic }) => withQuery("/dead-letters", { cause, topic });

const Groups = ({ system }) => html`
  <${Panel}>
    <${Table} rows=${system.deadLetterGroups} keyOf=${address} none="No service${system.services.some((s) => s.silent) ? " that answers" : ""} has a dead letter." columns=${[
      ["Cause", (group) => link(address(group), text(group.cause)), "lead"],
      ["Topic", (group) => code(group.topic)],
      ["Kept by", (group) => keepers(group.shares)],
      ["Records", (group) => count(group.count), "number"],
      ["Actions", (group) => html`
        <${Action} opens=${GroupDialog} props=${{ group, act: retry }}>Retry all<//>
        <${Action} opens=${GroupDialog} props=${{ group, act: drop }}>Drop all<//>`, "buttons"],
    ]} />
  <//>`;

function Records({ shares }) {
  const loaded = useLoad(async () => {
    const copies = (await Promise.all(shares.map((share) => copiesIn(share, mostListed)))).flatMap((page) => page.items);
    return [...Map.groupBy(copies, (copy) => (copy.outgoing ? copy.id : `${copy.partition}:${copy.offset}`)).values()];
  }, shares.map(({ service, cause, topic }) => [service, cause, topic]));
  const isCut = shares.some((share) => share.count > mostListed);
  return html`
    <${Panel} title="Records" aside=${isCut && `The first ${mostListed} of each service`}>
      <${Loaded} from=${loaded}>${(records) => html`
        <${Table} rows=${records} keyOf=${([first]) => first.id} none="None is left." columns=${[
          ["Record", ([first]) => code(`${first.partition}:${first.offset}`)],
          ["Booking", ([first]) => bookingLink(first.bookingId)],
          ["Kept by", keepers],
          ["Error", ([first]) => text(first.error), "lead"],
          ["Retries", ([first]) => first.retries, "number"],
          ["Set aside", ([first]) => when(first.parkedAt), "number"],
          ["Actions", (copies) => html`
            <${Action} opens=${InspectDialog} load=${async () => ({ copies, letter: await get(urlOf(copies[0])) })}>Inspect and retry<//>
            <${Action} opens=${DropDialog} load=${async () => ({ copies, saga: await sagaOf(copies[0]) })}>Drop<//>`, "buttons"],
        ]} />`}
      <//>
    <//>`;
}

const sagaOf = async ({ bookingId }) => bookingId && (await attempt(get(path`/sagas/${bookingId}`))).value;

// A copy that is gone was dealt with by an earlier try.
const forEach = (copies, act) => Promise.all(copies.map((copy) => act(copy).catch((problem) => problem.missing || Promise.reject(problem))));

const printable = (bytes) => bytes.replace(/[^ -~]/g, "·");

const decoded = (base64) => printable(atob(base64 ?? ""));

function hexDump(bytes) {
  const shown = 2048;
  const hex = (line) => [...line].map((byte) => byte.charCodeAt(0).toString(16).padStart(2, "0")).join(" ");
  const lines = (bytes.slice(0, shown).match(/[^]{1,16}/g) ?? []).map((line) => `${hex(line).padEnd(49)}${printable(line)}`);
  return [...lines, `${plural(bytes.length, "byte")}${bytes.length > shown ? `, of which ${shown} are shown` : ""}`].join("\n");
}

const InspectDialog = ({ copies, letter }) => html`
  <${Dialog} title="${letter.topic}, partition ${letter.partition}, offset ${letter.offset}" explain=${text(letter.error)}
    verb="Retry" send=${() => forEach(copies, retry).then(() => "The record went through.")}>
    ${facts([["key", decoded(letter.key)], ...(letter.headers ?? []).map(({ key, value }) => [decoded(key), decoded(value)])], "facts wide")}
    <pre class="wide" tabindex="0">${hexDump(atob(letter.value ?? ""))}</pre>
  <//>`;

const DropDialog = ({ copies, saga }) => html`
  <${Dialog} title="Drop this record?" explain="It is deleted in ${keepers(copies)}, and its event is never acted on there."
    verb="Drop" danger send=${() => forEach(copies, drop).then(() => "The record is dropped.")}>
    ${saga?.waitingOn ? notice("warn", "Booking ", code(saga.bookingId), ` is waiting on ${saga.waitingOn}, and may stay stuck for good.`)
      : !saga && notice("warn", "The tracker cannot tell which saga it belongs to. If one needs it, that saga stays stuck.")}
  <//>`;

// It takes no more records than the operator was asked about.
function GroupDialog({ group, act }) {
  async function send(goesOn) {
    const outcomes = [];
    for (const share of group.shares) {
      for (let left = share.count, cursor; left > 0 && cursor !== null && goesOn(outcomes.length);) {
        const { items, nextCursor } = await copiesIn(share, Math.min(10, left), cursor);
        outcomes.push(...(await Promise.all(items.map((copy) => act(copy).then(() => true, (problem) => (problem.down ? Promise.reject(problem) : false))))));
        [left, cursor] = [left - items.length, nextCursor];
      }
    }
    const failed = outcomes.filter((done) => !done).length;
    if (failed === 0) return goesOn(outcomes.length) ? `${plural(group.count, "record")} done.` : "Stopped.";
    toast("warn", `${count(failed)} of ${plural(outcomes.length, "copy", "copies")} failed again. What fails stays here.`);
  }
  const [verb, explain] = act === retry
    ? ["Retry", "Each is tried once more, byte for byte. Those that fail again stay here."]
    : ["Drop", "They are deleted, and their events are never acted on. Any saga that needs one of them stays stuck for good."];
  return html`
    <${ProgressDialog} title="${verb} ${plural(group.count, "record")} in ${keepers(group.shares)}?" explain=${explain} verb=${verb} danger=${act === drop}
      total=${sum(group.shares, (share) => share.count)} send=${send} />`;
}
