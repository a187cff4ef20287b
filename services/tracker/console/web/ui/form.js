// The one way to build a form: useForm holds what is typed, each Field reads its own part, and Form sends the result.

import { withQuery } from "../lib/api.js";
import { createContext, html, useContext, useId, useLayoutEffect, useRef, useState } from "../lib/html.js";
import { postOnce, repeats, unanswered } from "../lib/once.js";
import { complaint } from "../lib/problem.js";
import { notice } from "./parts.js";

const CurrentForm = createContext();

/**
 * initial is what the fields start with, by name. A form that moves money gives `once`, a name for what it does, and sends
 * with form.post. If no answer comes, the form of that name opens as it was left, and sending it repeats the same call.
 */
export function useForm(initial = {}, once = undefined) {
  const [typed, setTyped] = useState(() => (once && unanswered(once)?.typed) || initial);
  const [state, setState] = useState({});
  const fields = useRef(new Map()).current;
  const lost = once && unanswered(once);
  return {
    typed, fields, setState, ...state,
    lost: Boolean(lost),
    repeatsLost: repeats(lost, typed),
    set(changed) {
      setTyped((last) => ({ ...last, ...changed }));
      setState((last) => ({ ...last, faults: { ...last.faults, ...Object.fromEntries(Object.keys(changed).map((name) => [name, ""])) } }));
    },
    post: (url, body, headers) => postOnce(once, typed, url, body, headers),
  };
}

/** Gives {value} or {fault}. */
export function readField({ read = (text) => text, required, type }, typed) {
  if (type === "checkbox") return { value: Boolean(typed) };
  const text = typed instanceof File ? typed : String(typed ?? "").trim();
  if (text === "") return required ? { fault: "This is needed." } : {};
  try {
    return { value: read(text) };
  } catch (fault) {
    return { fault: fault.message };
  }
}

function readAll({ fields, typed }) {
  const [values, faults] = [{}, {}];
  for (const [name, field] of fields) {
    const { value, fault } = readField(field, typed[name]);
    if (fault) faults[name] = fault;
    else values[name] = value;
  }
  return { values, faults };
}

// What the API says of a field goes under the field of that name.
function blame({ fields }, problem) {
  const [faults, rest] = [{}, []];
  for (const { location, message } of problem.errors ?? []) {
    const name = location.split(/[.[]/)[1];
    if (fields.has(name)) faults[name] = complaint(message, fields.get(name).show);
    else rest.push(`${location.replace(/^\w+\./, "")}: ${complaint(message)}`);
  }
  return { faults, error: problem.errors?.length > 0 ? rest.join(" ") : problem.message };
}

const lostNotice = ({ repeatsLost }) => notice("warn", html`<b>No answer came, so this may have gone through. </b>`,
  repeatsLost ? "Send it again to find out: it cannot happen twice." : "You have changed it since, so it would now be sent as another.");

/** Calls send with the fields' values by name, one call at a time, and shows what it throws. */
export function Form({ form, send, kind = "stack", label, buttons, children }) {
  const element = useRef();
  const sending = useRef(false);
  async function submit(event) {
    event.preventDefault();
    if (sending.current) return;
    const { values, faults } = readAll(form);
    if (Object.keys(faults).length > 0) return form.setState({ faults, refusedAt: event.timeStamp });
    sending.current = true;
    form.setState({ busy: true });
    try {
      await send(values);
      form.setState({});
    } catch (problem) {
      form.setState({ ...blame(form, problem), refusedAt: event.timeStamp });
    }
    sending.current = false;
  }
  useLayoutEffect(() => {
    const faulty = element.current.querySelector("[aria-invalid=true]");
    faulty?.closest("details")?.setAttribute("open", "");
    faulty?.focus();
  }, [form.refusedAt]);
  return html`
    <form ref=${element} class=${kind} aria-label=${label} aria-busy=${Boolean(form.busy)} novalidate onSubmit=${submit}>
      <${CurrentForm.Provider} value=${form}>${children}<//>
      <div class="error" role="alert">
        ${form.lost && !form.busy ? lostNotice(form) : form.error && notice("bad", form.error)}
      </div>
      <div class="actions">${buttons}</div>
    </form>`;
}

/**
 * read turns the text into a value, or throws what is wrong with it; an empty field gives undefined. show writes
 * such a value back. `options`, of [value, label], make it a choice; `suggestions` are offered while typing.
 */
export function Field({ name, label, hint, read, show, required, options, suggestions, rows, wide, ...attributes }) {
  const form = useContext(CurrentForm);
  const id = useId();
  const { type } = attributes;
  useLayoutEffect(() => {
    form.fields.set(name, { read, show, required, type });
    return () => form.fields.delete(name);
  });
  const fault = form.faults?.[name];
  const isBox = type === "checkbox";
  const held = isBox ? { checked: Boolean(form.typed[name]) } : type !== "file" && { value: form.typed[name] ?? "" };
  const control = {
    id, name, rows, autocomplete: "off", autocapitalize: "off", spellcheck: false,
    "aria-required": required, "aria-invalid": Boolean(fault), "aria-describedby": `${id}-note`,
    list: suggestions && `${id}-list`,
    onInput: ({ target }) => form.set({ [name]: isBox ? target.checked : (target.files?.[0] ?? target.value) }),
    ...held, ...attributes,
  };
  const option = ([value, title]) => html`<option value=${value}>${title}</option>`;
  return html`
    <div class="field ${isBox ? "box" : ""} ${wide || rows || isBox ? "wide" : ""}">
      <label for=${id}>${label}</label>
      ${options ? html`<select ...${control}>${options.map(option)}</select>` : html`<${rows ? "textarea" : "input"} ...${control} />`}
      ${suggestions && html`<datalist id="${id}-list">${suggestions.map((suggestion) => option([suggestion].flat()))}</datalist>`}
      <small id="${id}-note" class=${fault ? "fault" : ""}>${fault || hint}</small>
    </div>`;
}

/** Fields that most people can leave alone. */
export const More = ({ title, children }) => html`<details class="wide"><summary>${title}</summary><div class="fields">${children}</div></details>`;

/** A form whose values become the page's query. */
export function Filters({ route, query, children }) {
  const form = useForm(query);
  useLayoutEffect(() => form.set({ ...Object.fromEntries([...form.fields.keys()].map((name) => [name, ""])), ...query }), [withQuery(route, query)]);
  return html`
    <${Form} form=${form} kind="filters" label="Filters" send=${(values) => (location.hash = withQuery(route, values))} buttons=${html`<button>Find</button>`}>
      ${children}
    <//>`;
}
