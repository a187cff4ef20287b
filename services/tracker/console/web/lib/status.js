// The state of the whole system, which the header and several pages show.

import { attempt, path } from "./api.js";
import { sum } from "./format.js";

export const flow = await (await fetch("console/flow.json")).json();

export const isUndo = (type) => flow.undo.includes(type);

/** Whether a service does no work: it gives no answer, or no replica of it reads its topics. */
export const isOut = (service) => service.down || service.replicas === 0;

async function read() {
  const [activity, lag, pause, ...groups] = await Promise.all([
    attempt("/sagas/activity"),
    attempt("/sagas/lag"),
    attempt("/bookings/pause"),
    ...flow.services.map(({ name }) => attempt(path`/dead-letters/${name}/groups`)), // every service answers this
  ]);
  const waiting = activity.value?.waiting ?? [];
  const services = flow.services.map((service, i) => {
    const deadLetterGroups = groups[i].value?.items ?? [];
    return {
      ...service,
      ...{ sagas: 0, stuck: 0, ...waiting.find((w) => w.on === service.name) },
      ...lag.value?.items.find((item) => item.service === service.name),
      down: Boolean(groups[i].problem),
      deadLetterGroups,
      deadLetters: sum(deadLetterGroups, (group) => group.count),
    };
  });
  const reviews = waiting.find((w) => w.on === "operator")?.sagas ?? 0;
  return {
    services, waiting, reviews,
    activity: activity.value,
    pause: pause.value,
    lagProblem: activity.value && lag.problem,
    inFlight: sum(waiting, (w) => w.sagas) - reviews,
    stuck: sum(waiting, (w) => w.stuck),
    deadLetters: sum(services, (service) => service.deadLetters),
  };
}

let reading;

/** All who ask during a reading, or within a second of its end, share it. */
export function status() {
  reading ??= read().finally(() => setTimeout(() => (reading = undefined), 1000));
  return reading;
}
