// Keeps a part of a page in step with the API.

import { fill, html } from "./dom.js";
import { failure, loading } from "./widgets.js";

const intervalMs = 2000;
const changes = new EventTarget();

/** Makes every live part load again now. */
export const refresh = () => changes.dispatchEvent(new Event("refresh"));

/**
 * Loads until the signal ends, and draws whenever the data has changed. A failure shows above the last good drawing.
 * @template Data
 * @param {AbortSignal} signal @param {() => Promise<Data>} load @param {(data: Data) => import("./dom.js").Child} draw
 */
export function live(signal, load, draw) {
  const trouble = html("div");
  const view = html("div", { class: "stack" }, loading());
  let drawn = "";
  let asked = false;
  changes.addEventListener("refresh", () => (asked = true), { signal });

  async function update() {
    try {
      const data = await load();
      if (signal.aborted) return;
      fill(trouble);
      const text = JSON.stringify(data);
      if (text === drawn || inUse(view)) return;
      keepingFocus(view, () => fill(view, draw(data)));
      drawn = text;
    } catch (error) {
      const notice = failure(error);
      if (notice.textContent !== trouble.textContent) fill(trouble, notice);
      if (!drawn) fill(view);
    }
  }

  (async () => {
    while (!signal.aborted) {
      asked = false;
      const began = performance.now();
      if (!document.hidden || !drawn) await update();
      // A slow server is asked less often.
      if (!asked) await pause(Math.max(intervalMs, 3 * (performance.now() - began)));
    }
  })();
  return html("div", {}, trouble, view);
}

/** @param {number} ms @returns {Promise<void>} */
function pause(ms) {
  return new Promise((resolve) => {
    changes.addEventListener("refresh", () => resolve(), { signal: AbortSignal.timeout(Math.ceil(ms)) });
    setTimeout(resolve, ms);
  });
}

/** A redraw would swallow a click that has begun, or text that is being copied. @param {Element} view */
function inUse(view) {
  const selection = getSelection();
  return view.querySelector("a:active, button:active") || (selection?.type === "Range" && view.contains(selection.anchorNode));
}

/** @param {Element} view @param {() => void} redraw */
function keepingFocus(view, redraw) {
  const identify = (/** @type {Element} */ element) => element.getAttribute("data-key") ?? element.getAttribute("href");
  const focused = document.activeElement && view.contains(document.activeElement) && identify(document.activeElement);
  redraw();
  if (!focused) return;
  const heir = [...view.querySelectorAll("[data-key], a")].find((element) => identify(element) === focused);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}
