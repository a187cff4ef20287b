// Builds and updates elements. A string only ever becomes a text node or an attribute's value.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element[name] = value;
    else if (name === "style") element.style.cssText = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child !== false && child != null);

/** An HTML element. Children may be nested in arrays; false, null and undefined are left out. */
export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** An SVG element. */
export const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Gives parent these children, keeping the nodes that it can, so that focus, selection and scrolling survive a refresh. */
export function patch(parent, ...children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  wanted.forEach((fresh, i) => {
    const old = parent.childNodes[i];
    const kept = keyOf(fresh) ? [...parent.childNodes].slice(i).find((node) => keyOf(node) === keyOf(fresh)) : !keyOf(old) && old;
    if (kept && kept.nodeName === fresh.nodeName) {
      while (parent.childNodes[i] !== kept) parent.childNodes[i].remove(); // moving it would take its focus
      update(kept, fresh);
    } else {
      parent.insertBefore(fresh, old ?? null);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

// An element with a data-key is never reused for another, so a focused button keeps acting on the same thing.
const keyOf = (node) => node?.dataset?.key;

const handlers = ["onclick", "onpointerenter", "onpointerleave", "onfocus", "onblur"];

function update(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of handlers) old[name] = fresh[name];
  patch(old, ...fresh.childNodes);
}
