// The whole system at a glance.

import { call, remove, withQuery } from "../../lib/api.js";
import { count, rate, sum } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { reasonInWords } from "../../lib/problem.js";
import { isOperator } from "../../lib/session.js";
import { useStatus } from "../../lib/status.js";
import { between } from "../../lib/time.js";
import { Chart } from "../../ui/chart.js";
import { Action, Dialog } from "../../ui/dialog.js";
import { Field } from "../../ui/form.js";
import { empty, Heading, Loaded, meter, notice, Panel, tile, tiles } from "../../ui/parts.js";
import { Diagram } from "./diagram.js";

export function FlowPage() {
  const system = useStatus();
  const activity = system?.activity;
  const rateOf = activity ? rates(activity) : () => 0;
  return html`
    <${Heading} title="Flow" summary="The events that carry each booking from service to service.">
      ${system?.pause ? html`<${Action} opens=${ResumeDialog} kind="primary">Resume sales<//>` : html`<${Action} opens=${PauseDialog}>Pause sales<//>`}
    <//>
    <${Loaded} from=${{ value: system }}>${() => html`
      ${activity ? headline(system, rateOf) : notice("warn", "There are no rates while the tracker is away.")}
      <${Diagram} services=${system.services} rateOf=${rateOf} />
      ${system.lagProblem && notice("warn", "Lag is unknown. ", system.lagProblem.message)}
      ${activity && html`
        <div class="split">
          <${Panel} title="Outcomes" aside="Per ${activity.stepSeconds} seconds">
            <${Chart} steps=${outcomes(activity)} series=${[["confirmed", "good"], ["failed", "bad"], ["cancelled", "plain"]]} />
          <//>
          <${Panel} title="Why bookings failed" aside="Last 15 minutes">${reasons(activity)}<//>
        </div>`}`}
    <//>`;
}

const PauseDialog = () => html`
  <${Dialog} title="Pause all sales?" explain="New bookings are refused until you resume. Those under way finish." verb="Pause sales" danger
    send=${(body) => call("PUT", "/bookings/pause", { body }).then(() => "Sales are paused.")}>
    <${Field} name="reason" label="Reason, for those who are refused" required maxlength="200" wide />
  <//>`;

const ResumeDialog = () => html`<${Dialog} title="Resume sales?" verb="Resume sales" send=${() => remove("/bookings/pause").then(() => "Sales go on.")} />`;

/** Returns a function from a type of event to how many a second there were, over about a minute. */
function rates({ now, counts, stepSeconds }) {
  const step = stepSeconds * 1000;
  const from = Math.floor(new Date(now) / step) * step - 60_000;
  const recent = counts.filter(({ at }) => between(from, at) >= 0);
  return (type) => (1000 * sum(recent, (c) => (c.type === type ? c.count : 0))) / between(from, now);
}

function headline({ activity, inFlight, stuck, reviews, deadLetters }, rateOf) {
  const total = (type) => `${count(sum(activity.counts, (c) => (c.type === type ? c.count : 0)))} in 15 minutes`;
  const atLeast = (n) => `${count(n)}${activity.capped && n > 0 ? "+" : ""}`;
  const queue = (n, to) => ({ to, kind: n > 0 ? "warn" : "" });
  return tiles(
    tile("Confirmed", rate(rateOf("BookingConfirmed")), total("BookingConfirmed"), { to: "/sagas?state=COMPLETED" }),
    tile("Failed", rate(rateOf("BookingFailed")), total("BookingFailed"), { to: "/sagas?state=FAILED" }),
    tile("Unfinished", atLeast(inFlight), "under way, held or in line", { to: "/sagas" }),
    tile("Stuck", atLeast(stuck), "silent for too long", queue(stuck, "/stuck")),
    tile("In review", atLeast(reviews), "waiting for you", queue(reviews, "/reviews")),
    isOperator() && tile("Dead letters", count(deadLetters), "records set aside", queue(deadLetters, "/dead-letters")));
}

// The chart spans 3 to 15 minutes, so that a sale that has just opened is not a sliver.
function outcomes({ now, counts, stepSeconds }) {
  const names = { BookingConfirmed: "confirmed", BookingFailed: "failed", BookingCancelled: "cancelled" };
  const step = stepSeconds * 1000;
  const last = Math.floor(new Date(now) / step) * step;
  const first = Math.min(last - 180_000, new Date(counts[0]?.at ?? now));
  const steps = Array.from({ length: (last - first) / step + 1 }, (_, i) => ({ at: first + i * step, confirmed: 0, failed: 0, cancelled: 0 }));
  for (const c of counts) {
    if (names[c.type]) (steps[between(first, c.at) / step] ?? steps.at(-1))[names[c.type]] += c.count;
  }
  return steps;
}

function reasons({ counts }) {
  const totals = [...Map.groupBy(counts.filter((c) => c.reason), (c) => c.reason)]
    .map(([reason, group]) => [reason, sum(group, (c) => c.count)])
    .sort(([, a], [, b]) => b - a);
  if (totals.length === 0) return empty("No booking has failed.");
  return html`
    <div class="ranking">
      ${totals.map(([reason, n]) => html`
        <a key=${reason} href="#${withQuery("/sagas", { reason })}"><span>${reasonInWords(reason)}</span>${meter(totals[0][1], ["bad", n])}<b>${count(n)}</b></a>`)}
    </div>`;
}
