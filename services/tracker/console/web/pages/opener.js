import { h } from "../lib/dom.js";
import { form, submit } from "../lib/forms.js";

/** A box that goes to the page of whatever is typed into it. */
export const opener = (label, routeOf) =>
  form("opener", ({ name }) => (location.hash = routeOf(name)),
    h("input", { name: "name", "aria-label": label, placeholder: label, required: true, autocomplete: "off", autocapitalize: "off" }), submit("Open", ""));
