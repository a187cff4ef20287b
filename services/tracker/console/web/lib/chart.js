import { h } from "./dom.js";
import { between, clock, compact, count, dateTime, sum } from "./format.js";

/** Stacked bars over time. Each step has `at` and a number under the name of each series, which is [name, tone]. */
export function chart(steps, series) {
  const total = (step) => sum(series, ([name]) => step[name]);
  const top = roundUp(Math.max(...steps.map(total)));
  const [first, middle, last] = [0, steps.length >> 1, -1].map((i) => steps.at(i).at);
  const label = between(first, Date.now()) < 86_400_000 ? clock : dateTime;
  const describe = (amountOf) => series.map(([name]) => `${count(amountOf(name))} ${name}`).join(", ");
  const overall = (name) => sum(steps, (step) => step[name]);
  return h("figure", { class: "chart" },
    h("div", { class: "scale", "aria-hidden": "true" }, [top, top / 2, 0].map((n) => h("span", null, compact(n)))),
    h("div", { class: "bars", role: "img", "aria-label": `From ${label(first)} to ${label(last)}: ${describe(overall)}` },
      steps.map((step) => h("div", { title: `${label(step.at)}: ${describe((name) => step[name])}` },
        series.map(([name, tone]) => h("i", { class: tone, style: `height:${(100 * step[name]) / top}%` }))))),
    h("div", { class: "axis", "aria-hidden": "true" }, [first, middle, last].map((at) => h("span", null, label(at)))),
    h("figcaption", { class: "legend" }, series.map(([name, tone]) => h("span", { class: tone }, h("b", null, count(overall(name))), ` ${name}`))));
}

// The top of the scale is a round number whose half is a whole one.
function roundUp(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return [1, 2, 3, 4, 6, 8, 10].map((n) => n * power).find((n) => n >= most && n % 2 === 0);
}
