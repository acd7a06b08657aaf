// The one button that acts: once at a time, never by a double click, and with its failure told.

import { html } from "../dom.js";
import { complain, toast } from "./toasts.js";

/** No one has read what appeared this long ago. */
const UNREAD_MS = 400;
const SLOW_MS = 4000;

/**
 * @param {string} label
 * @param {() => unknown} act
 * @param {{key?: string, look?: string, vouches?: boolean}} options One that `vouches` for what is
 *   shown is dead at first, so that a press meant for the last thing does not land on the next.
 */
export function button(label, act, { key, look = "", vouches = false } = {}) {
  const click = async (/** @type {MouseEvent} */ event) => {
    if (node.ariaDisabled || (vouches && event.detail > 1)) return;
    await whileBusy(node, act).catch(complain);
  };
  const node = html(
    "button",
    { type: "button", class: look, "aria-keyshortcuts": key, "aria-disabled": vouches, click },
    label,
    key && html("kbd", { "aria-hidden": true }, key),
  );
  if (vouches) setTimeout(() => node.removeAttribute("aria-disabled"), UNREAD_MS);
  return node;
}

/** @param {HTMLElement} node @param {() => unknown} act */
async function whileBusy(node, act) {
  node.ariaDisabled = "true";
  node.classList.add("busy");
  /** @type {HTMLElement | undefined} */
  let waiting;
  const timer = setInterval(() => {
    if (document.querySelector("dialog[open]")) return;
    waiting ??= toast("warn", "The server is slow to answer. Still waiting…");
  }, SLOW_MS);
  try {
    await act();
  } finally {
    clearInterval(timer);
    waiting?.remove();
    node.ariaDisabled = null;
    node.classList.remove("busy");
  }
}
