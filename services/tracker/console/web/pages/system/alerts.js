// What is wrong with the system, at the top of every page.

import { path, post, withQuery } from "../../lib/api.js";
import { inWords, plural, sentence } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useStatus } from "../../lib/status.js";
import { Action, Dialog } from "../../ui/dialog.js";
import { by, detail, link, notice, prompt, text } from "../../ui/parts.js";

export function Alerts() {
  const { services, pause } = useStatus() ?? {};
  const paused = pause && notice("warn", html`<b>Sales are paused: </b>`, text(pause.reason), pause.actor && detail("paused", by(pause.actor)));
  return html`<div id="alerts" role="status">${services && outages(services)}${paused}</div>`;
}

// Silent services that hold up no booking share a notice, so that an outage does not push the page off the screen.
function outages(services) {
  if (services.every((service) => service.silent)) return notice("bad", html`<b>No service is answering.</b>`);
  const idle = services.filter(({ silent, sagas }) => silent && sagas === 0);
  if (idle.length < 2) return services.map(outage);
  return [
    services.filter((service) => !idle.includes(service)).map(outage),
    notice(idle.some(({ down }) => down) ? "bad" : "warn", html`<b>The ${inWords(idle.map(({ name }) => name))} services are not answering.</b>`),
  ];
}

function outage({ name, down, silent, recall, sagas }) {
  const says = (what) => html`<b>The ${name} service ${what}.</b>`;
  const holdsUp = down && sagas > 0 && [" It holds up ", link(withQuery("/sagas", { waitingOn: name }), plural(sagas, "booking")), "."];
  switch (recall?.state) {
    case "CHECKING":
      return notice("warn", says("is checking its database"), holdsUp);
    case "RECALLING":
      return notice("warn", says("is recalling what its database forgot"), ` It goes on by itself, with ${plural(recall.remaining, "event")} to go.`, holdsUp);
    case "STOPPED":
      return prompt("bad", [says("has stopped, because it lost something that it cannot recall"), " ", text(sentence(recall.reason)), holdsUp],
        html`<${Action} opens=${AcceptLossDialog} props=${recall}>Accept the loss<//>`);
    default:
      return (down || silent) && notice(down ? "bad" : "warn", says(silent ? "is not answering" : "is not reading its topics"), holdsUp);
  }
}

const AcceptLossDialog = ({ service, reason }) => html`
  <${Dialog} title="Let ${service} go on without it?" verb="Accept the loss" danger
    explain="Restore a newer backup instead, if there is one. Otherwise accept, and then run pavane audit and pavane repair. docs/recall.md has the steps."
    send=${() => post(path`/recall/${service}/accept-loss`).then(() => `The ${service} service goes on.`)}>
    ${notice("bad", text(sentence(reason)))}
  <//>`;
