// Forms, dialogs and toasts. They stay outside live regions, so that a refresh never touches what is being typed.

import { h } from "./dom.js";
import { button, notice } from "./parts.js";

export const field = (label, name, attributes, tag = "input", ...children) =>
  h("label", null, h("span", null, label), h(tag, { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes }, children));

/** options are [value, label]. */
export const choice = (label, name, options, chosen) =>
  field(label, name, null, "select", options.map(([value, title]) => h("option", { value, selected: value === chosen }, title)));

export const submit = (label, kind = "primary") => h("button", { class: kind }, label);

/** Calls send with the values by name, one call at a time, and shows what it throws. */
export function form(kind, send, ...content) {
  const error = h("div", { class: "error", role: "alert" });
  const element = h("form", { class: kind }, content, error);
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    error.replaceChildren();
    try {
      await send(Object.fromEntries(new FormData(element)), element);
    } catch (problem) {
      error.append(notice("bad", problem.message));
    }
    element.ariaBusy = null;
  };
  return element;
}

/** Asks before an action. The dialog stays open, with the error, if act throws. */
export function ask({ title, explain, fields, verb, danger, act }) {
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() },
    form("stack", async (values) => {
      await act(values, dialog);
      dialog.close();
    },
    h("h2", null, title), h("p", null, explain), fields,
    h("div", { class: "actions" }, button("Back", () => dialog.close()), submit(verb, danger ? "danger" : "primary"))));
  document.body.append(dialog);
  dialog.showModal();
}

export function toast(tone, message) {
  const element = notice(tone, message);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), 8000);
}
