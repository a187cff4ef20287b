import { h, patch } from "./dom.js";

/**
 * Shows render(await load()), again and again until the signal aborts. While load fails, the last
 * good data stays, under a notice. The element has refresh(), which loads now, and redraw(), which does not load.
 */
export function live(signal, load, render, pause = 2000) {
  const notice = h("div", { role: "status" });
  const body = h("div", { class: "stack" }, h("p", { class: "empty" }, "Loading…"));
  let data, timer;
  let latest = 0;

  const redraw = () => patch(body, data !== undefined && render(data));
  async function refresh() {
    const turn = ++latest;
    clearTimeout(timer);
    if (signal.aborted) return;
    if (!document.hidden || turn === 1) {
      const [outcome] = await Promise.allSettled([load()]);
      if (turn !== latest) return;
      data = outcome.value ?? data;
      patch(notice, outcome.reason && h("p", { class: "notice bad" }, outcome.reason.message, data !== undefined && " This is its last answer."));
      redraw();
    }
    timer = setTimeout(refresh, pause);
  }
  refresh();
  return Object.assign(h("div", null, notice, body), { refresh, redraw });
}
