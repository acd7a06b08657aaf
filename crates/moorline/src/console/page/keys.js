// The keyboard. A key presses the control on the screen that names it.

import { all, part } from "./dom.js";
import { route } from "./place.js";

/** @param {KeyboardEvent} event */
export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (document.querySelector("dialog[open]")) return;
  const { key, target } = event;
  if (!(target instanceof Element)) return;
  if (target.matches("input:not([type=checkbox]), textarea, select")) {
    if (key === "Escape") {
      event.preventDefault();
      part("main").focus({ preventScroll: true });
    }
    return;
  }
  if (target.closest(".editor")) return;
  const bound = all("[aria-keyshortcuts]").findLast((it) => it.ariaKeyShortcuts === key);
  const isStep = key === "j" || key === "k";
  if (bound) {
    if (isStep || !event.repeat) bound.click();
  } else if (isStep) step(key === "j" ? 1 : -1);
  else if (key === "/") search();
  else return;
  event.preventDefault();
}

/** @param {number} by */
function step(by) {
  const steps = all("main [data-step]");
  const at = steps.indexOf(/** @type {HTMLElement} */ (document.activeElement));
  const next = steps[Math.max(0, at + by)];
  // The list's own button moves the focus on to the first new row.
  if (next?.matches("button")) next.click();
  else next?.focus();
}

function search() {
  const field = all("main input[name=q]")[0];
  if (field) return field.focus();
  addEventListener("hashchange", () => all("main input[name=q]")[0]?.focus(), { once: true });
  location.hash = route("search");
}
