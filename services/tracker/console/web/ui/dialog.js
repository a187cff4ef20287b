// The one way to ask before acting: an Action opens a Dialog, which is a form, and a toast tells how it went.

import { read, remove } from "../lib/api.js";
import { createContext, html, shared, useContext, useId, useLayoutEffect, useRef, useState, useWindowEvent } from "../lib/html.js";
import { refresh } from "../lib/load.js";
import { isOperator } from "../lib/session.js";
import { Form, useForm } from "./form.js";
import { notice } from "./parts.js";

const dialogs = shared([]);
const news = shared();
const Dismiss = createContext();

export function toast(tone, message) {
  const shown = notice(tone, message);
  news.set(shown);
  setTimeout(() => news.get() === shown && news.set(undefined), 7000);
}

/** Shows a component that draws a Dialog, unless it is open already. */
export function openDialog(component, props) {
  if (!dialogs.get().some((open) => open.component === component)) dialogs.set([...dialogs.get(), { component, props }]);
}

export const Overlays = () => html`
  ${dialogs.use().map((entry) => html`
    <${Dismiss.Provider} key=${entry} value=${() => dialogs.set(dialogs.get().filter((open) => open !== entry))}><${entry.component} ...${entry.props} /><//>`)}
  <div id="toasts" role="status">${news.use()}</div>`;

/**
 * A button that opens a dialog with `props`, with those that `load` gives, and with what is `stored` at the address that it `edits`.
 * Only operators see it, unless it is `forSupport` too.
 */
export function Action({ opens, props, load, edits, kind, forSupport, children }) {
  const loading = useRef(false);
  async function open() {
    if (loading.current) return;
    loading.current = true;
    try {
      openDialog(opens, { ...props, ...(await load?.()), stored: edits && (await read(edits)) });
    } catch (problem) {
      toast("bad", problem.message);
    }
    loading.current = false;
  }
  return (forSupport || isOperator()) && html`<button type="button" class=${kind} onClick=${open}>${children}</button>`;
}

/**
 * send gets the fields' values, and may return a message for a toast. The dialog stays open, with the error, if it throws.
 * It cannot be left while send runs, unless `stop` is given to end the work. It cannot be sent until it is `ready`.
 */
export function Dialog({ form: given, title, explain, verb, danger, ready = true, send, stop, children }) {
  const own = useForm();
  const form = given ?? own;
  const element = useRef();
  const dismiss = useContext(Dismiss);
  const id = useId();
  const leave = () => (form.busy ? stop?.() : element.current.close());
  useLayoutEffect(() => element.current.showModal(), []);
  useWindowEvent("hashchange", leave, [form.busy]); // it asked about the page that was left

  async function submit(values) {
    if (!ready) return;
    const message = await send(values).finally(refresh);
    if (message) toast("good", message);
    element.current.close();
  }
  function escape(event) {
    event.preventDefault();
    leave();
  }
  // The second click of the double click that opened it may land on one of its buttons.
  function ignoreDoubleClick(event) {
    if (event.detail < 2 || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  }
  const buttons = html`
    <button type="button" aria-disabled=${Boolean(form.busy && !stop)} onClick=${leave}>${form.busy && stop ? "Stop" : "Back"}</button>
    <button class=${danger ? "danger" : "primary"} aria-disabled=${!ready || Boolean(form.busy)}>${verb}</button>`;
  return html`
    <dialog ref=${element} aria-labelledby=${id} closedby=${form.busy ? "none" : "closerequest"}
      onCancel=${escape} onClose=${dismiss} onClickCapture=${ignoreDoubleClick}>
      <${Form} form=${form} send=${submit} buttons=${buttons}>
        <div><h2 id=${id}>${title}</h2>${explain && html`<p class="muted">${explain}</p>`}</div>
        ${children && html`<div class="fields">${children}</div>`}
      <//>
    </dialog>`;
}

/** A dialog for long work. send gets a function to tell how much of `total` is done, which gives false once Stop is pressed. */
export function ProgressDialog({ total, send, ...dialog }) {
  const [done, setDone] = useState();
  const stopped = useRef(false);
  function goesOn(soFar) {
    setDone(soFar);
    return !stopped.current;
  }
  function start() {
    stopped.current = false;
    return send(goesOn);
  }
  return html`
    <${Dialog} ...${dialog} send=${start} stop=${() => (stopped.current = true)}>
      ${done !== undefined && html`<progress class="wide" aria-label="Done so far" value=${done} max=${total} />`}
    <//>`;
}

const DeleteDialog = ({ what, url, explain }) => html`
  <${Dialog} title=${["Delete ", what, "?"]} explain=${explain} verb="Delete" danger send=${() => remove(url).then(() => "Deleted.")} />`;

/** A button that deletes `url` after asking. */
export const Delete = (props) => html`<${Action} opens=${DeleteDialog} props=${props}>Delete<//>`;
