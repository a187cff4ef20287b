// A field for any number of shows, which are found by name.

import { list } from "../../lib/api.js";
import { html, useState } from "../../lib/html.js";
import { useLoad } from "../../lib/load.js";
import { Field } from "../../ui/form.js";
import { nameOf, startOf, useShow } from "../../ui/links.js";
import { text } from "../../ui/parts.js";

const label = (slot) => [text(nameOf(slot)), startOf(slot)];

function Chosen({ id, remove }) {
  const { slot } = useShow(id);
  return html`<li><span>${label(slot)}</span><button type="button" aria-label="Remove ${nameOf(slot)}" onClick=${remove}>Remove</button></li>`;
}

/** Its value is the list of their ids, which the form holds as `slotIds`. */
export function ShowsField({ form, ...field }) {
  const [q, setQ] = useState("");
  const ids = form.typed.slotIds ?? [];
  const { value: found, problem } = useLoad(async () => (q.trim() ? list("/slots", { q: q.trim() }, 6) : []), [q], 60_000);
  function choose(event, slotIds) {
    event.target.closest(".picker").querySelector("input").focus(); // the button is about to go
    form.set({ slotIds });
    setQ("");
  }
  const match = (slot) => !ids.includes(slot.id) && html`
    <li key=${slot.id}>
      <span>${label(slot)}</span>
      <button type="button" class="primary" aria-label="Add ${nameOf(slot)}" onClick=${(event) => choose(event, [...ids, slot.id])}>Add</button>
    </li>`;
  return html`
    <div class="picker wide">
      <${Field} name="slotIds" placeholder="Type part of a name" maxlength="200" read=${() => ids} ...${field} value=${q} onInput=${({ target }) => setQ(target.value)}
        onKeyDown=${(event) => event.key === "Enter" && event.preventDefault()} />
      <ul>
        ${found?.map(match)}
        ${q.trim() && (problem || found?.length === 0) && html`<li class="muted">${problem?.message ?? "No show matches."}</li>`}
        ${ids.map((id) => html`<${Chosen} key=${id} id=${id} remove=${(event) => choose(event, ids.filter((other) => other !== id))} />`)}
      </ul>
    </div>`;
}
