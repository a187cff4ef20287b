// Refund policies: their page, and the field that picks one.

import { list, path, save } from "../../lib/api.js";
import { plural, sentence } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { isOperator } from "../../lib/session.js";
import { Action, Delete, Dialog } from "../../ui/dialog.js";
import { NumberField } from "../../ui/fields.js";
import { Field, useForm } from "../../ui/form.js";
import { badge, by, detail, Heading, Panel, text } from "../../ui/parts.js";
import { List } from "../../ui/table.js";

function deadline(hours) {
  if (hours === 0) return "the start";
  return `${hours % 24 === 0 && hours > 24 ? plural(hours / 24, "day") : plural(hours, "hour")} before`;
}

export function policyInWords({ tiers }) {
  if (!tiers.some((tier) => tier.refundPercent > 0)) return "No refunds.";
  const steps = tiers.toSorted((a, b) => b.hoursBefore - a.hoursBefore).map((tier) => `${tier.refundPercent}% back until ${deadline(tier.hoursBefore)}`);
  return sentence(steps.join(", then "));
}

// A new system has no policy, so these are offered, and stored when first chosen.
const readyMade = [
  { id: "flexible", active: true, tiers: [{ hoursBefore: 24, refundPercent: 100 }] },
  { id: "no-refunds", active: true, tiers: [] },
];

export const loadPolicies = async () => ({ policies: await list("/policies", {}, 1000) });

const onOffer = (policies) => [...policies, ...readyMade.filter(({ id }) => !policies.some((policy) => policy.id === id))];

export const usualPolicy = (policies) => onOffer(policies).find((policy) => policy.active)?.id;

export function PolicyField({ form, policies }) {
  const options = onOffer(policies).map(({ id, active }) => [id, active ? id : `${id} (not active)`]);
  const chosen = onOffer(policies).find(({ id }) => id === form.typed.policyId);
  return html`<${Field} name="policyId" label="Refund policy" required wide options=${options} hint=${chosen && policyInWords(chosen)} />`;
}

export async function storePolicy(policies, id) {
  const policy = onOffer(policies).find((offered) => offered.id === id);
  if (!readyMade.includes(policy)) return;
  await save(path`/policies/${id}`, policy).catch((problem) => {
    if (problem.code !== "PRECONDITION_FAILED") throw problem; // it has been stored meanwhile
  });
}

export const PoliciesPage = () => html`
  <${Heading} title="Refund policies" summary="What a customer who cancels gets back. A booking keeps the policy that it was sold under.">
    <${Action} opens=${PolicyDialog} kind="primary">New policy<//>
  <//>
  <${Panel}>
    <${List} url="/policies" none="There are no policies yet." columns=${[
      ["Policy", (policy) => [html`<b>${text(policy.id)}</b>`, policy.updatedBy && detail("edited", by(policy.updatedBy))], "lead"],
      ["Refunds", policyInWords, "lead"],
      ["State", (policy) => (policy.active ? badge("good", "Active") : badge("warn", "Not active"))],
      isOperator() && ["Actions", ({ id }) => html`
        <${Action} opens=${PolicyDialog} edits=${path`/policies/${id}`}>Edit<//>
        <${Delete} what=${["the policy ", text(id)]} url=${path`/policies/${id}`} explain="Bookings that were sold under it keep it. Any price that has it needs another first." />`, "buttons"],
    ]} />
  <//>`;

function PolicyDialog({ stored }) {
  const { active = true, tiers = [] } = stored?.body ?? {};
  const form = useForm(Object.assign({ active }, ...tiers.map((tier, i) => ({ [`percent${i}`]: tier.refundPercent, [`hours${i}`]: tier.hoursBefore }))));
  const isUsed = (i) => [form.typed[`percent${i}`], form.typed[`hours${i}`]].some((typed) => (typed ?? "") !== "");
  const all = [...Array(50).keys()];
  const rows = all.slice(0, all.findLastIndex(isUsed) + 2); // there is always an empty row for one more

  async function send({ id = stored.body.id, ...values }) {
    const tier = (i) => ({ refundPercent: values[`percent${i}`], hoursBefore: values[`hours${i}`] });
    await save(path`/policies/${id}`, { active: values.active, tiers: rows.filter(isUsed).map(tier) }, stored);
    return "The policy is saved.";
  }
  return html`
    <${Dialog} form=${form} title=${stored ? ["Edit ", text(stored.body.id)] : "New policy"} verb="Save" send=${send}
      explain="Each row is a deadline for cancelling, in hours before the show starts. After the last one, nothing is refunded.">
      ${!stored && html`<${Field} name="id" label="Name" required maxlength="200" wide />`}
      ${rows.map((i) => html`
        <div class="pair wide">
          <${NumberField} name="percent${i}" label="Percent back" max=${100} required=${isUsed(i)} />
          <${NumberField} name="hours${i}" label="Until hours before" max=${1_000_000} required=${isUsed(i)} />
        </div>`)}
      <${Field} name="active" type="checkbox" label="Active" hint="Nothing can be sold under a policy that is not." />
    <//>`;
}
