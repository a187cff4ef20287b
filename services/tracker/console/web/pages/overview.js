import { withQuery } from "../lib/api.js";
import { chart } from "../lib/chart.js";
import { h } from "../lib/dom.js";
import { between, count, rate, sum } from "../lib/format.js";
import { live } from "../lib/live.js";
import { code, empty, meter, notice, panel, tile, tiles } from "../lib/parts.js";
import { status } from "../lib/status.js";
import { diagram } from "./diagram.js";

export function overviewPage({ signal }) {
  let traced;
  function trace(type) {
    traced = type;
    view.redraw();
  }
  const view = live(signal, status, (system) => {
    const { activity } = system;
    if (!activity) return panel("Flow", "No rates while the tracker is away", diagram(system, () => 0, traced, trace));
    const rateOf = rates(activity);
    return [
      headline(system, rateOf),
      panel("Flow", legend(), diagram(system, rateOf, traced, trace)),
      system.lagProblem && notice("warn", "Lag is unknown. ", system.lagProblem.message),
      h("div", { class: "split" },
        panel("Outcomes", `Per ${activity.stepSeconds} seconds`, chart(outcomes(activity), [["confirmed", "good"], ["failed", "bad"], ["cancelled", "plain"]])),
        panel("Why bookings failed", "Last 15 minutes", reasons(activity))),
    ];
  });
  return [h("h1", { class: "unseen" }, "Flow"), view];
}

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
  const queue = (n, to) => ({ to, tone: n > 0 ? "warn" : "" });
  return tiles(
    tile("Confirmed", rate(rateOf("BookingConfirmed")), total("BookingConfirmed"), { to: "/sagas?state=COMPLETED" }),
    tile("Failed", rate(rateOf("BookingFailed")), total("BookingFailed"), { to: "/sagas?state=FAILED" }),
    tile("In flight", atLeast(inFlight), "not finished yet", { to: "/sagas?state=STARTED" }),
    tile("Stuck", atLeast(stuck), "silent for too long", queue(stuck, "/stuck")),
    tile("In review", atLeast(reviews), "waiting for you", queue(reviews, "/reviews")),
    tile("Dead letters", count(deadLetters), "records set aside", queue(deadLetters, "/dead-letters")));
}

const legend = () => h("span", { class: "legend" }, h("span", { class: "accent" }, "forward, above"), h("span", { class: "undo" }, "undo, below"));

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
  return h("div", { class: "ranking" }, totals.map(([reason, n]) =>
    h("a", { href: `#${withQuery("/sagas", { reason })}`, "data-key": reason }, code(reason), meter(totals[0][1], ["bad", n]), h("b", null, count(n)))));
}
