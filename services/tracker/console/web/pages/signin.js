import { signIn } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, form, submit } from "../lib/forms.js";
import { code } from "../lib/parts.js";

const refusals = { 401: "That is not a key of this system.", 403: "That is a client key. The console needs the operator key." };

export function signInPage(start) {
  async function send({ key }) {
    await signIn(key.trim()).catch((problem) => {
      throw new Error(refusals[problem.status] ?? problem.message);
    });
    start();
  }
  return form("panel stack sign-in", send,
    h("img", { src: "console/icon.svg", alt: "" }),
    h("div", null, h("h1", null, "Pavane"), h("p", null, "Where is this booking, and why?")),
    field("Operator key", "key", { type: "password", required: true, autofocus: true, autocomplete: "current-password" }),
    submit("Sign in"),
    h("small", null, "It is ", code("PAVANE_OPERATOR_KEY"), ", which ", code("pavane dev"), " writes to its env file. It is kept until you close this tab."));
}
