// Keeps what a page shows up to date.

import { attempt, stringify } from "./api.js";
import { shared, useLayoutEffect, useState } from "./html.js";

/** Counts the changes made from this tab. Everything on show is read again after each. */
export const changes = shared(0);

export const refresh = () => changes.set(changes.get() + 1);

/**
 * Calls load now, after each change, and every `pause` ms while the tab is seen. It gives {value, problem}:
 * while load fails, the last value stays. When `subject` changes, what was loaded for the old one is dropped.
 * A long load may call its argument with what it has so far, and should stop if that gives false.
 */
export function useLoad(load, subject = [], pause = 3000) {
  const about = stringify(subject);
  const [loaded, setLoaded] = useState({});
  useLayoutEffect(() => { // an effect would wait for the next frame
    let timer;
    let wanted = true;
    function soFar(value) {
      if (wanted) setLoaded((last) => (last.about === about && !last.partial ? last : { about, value, partial: true }));
      return wanted;
    }
    async function reload(evenIfHidden) {
      const start = performance.now();
      if (evenIfHidden || !document.hidden) {
        const outcome = await attempt(load(soFar));
        if (!wanted) return;
        setLoaded((last) => ({ about, value: last.about === about ? last.value : undefined, ...outcome }));
      }
      timer = setTimeout(reload, Math.max(pause, Math.min(30_000, 5 * (performance.now() - start)))); // what is costly is asked less often
    }
    reload(true);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [about, changes.use()]);
  return loaded.about === about ? loaded : {};
}

/** Turns a look-up of up to `size` ids into one of a single id. Those that one drawing asks for share its calls. */
export function batched(lookUpAll, size) {
  let open;
  async function send(ids) {
    await undefined; // until the drawing is done
    open = undefined;
    return lookUpAll(ids);
  }
  return async (id) => {
    if (!open || open.ids.length === size) {
      const ids = [];
      open = { ids, found: send(ids) };
    }
    open.ids.push(id);
    return (await open.found).find((item) => item.id === id);
  };
}

/** Wraps a look-up so that all who ask for the same within `ms`, with no change between, share one call. */
export function cached(lookUp, ms) {
  const calls = new Map();
  return (id) => {
    const key = `${changes.get()} ${id}`;
    if (!calls.has(key)) calls.set(key, lookUp(id).finally(() => setTimeout(() => calls.delete(key), ms)));
    return calls.get(key);
  };
}
