// What has just happened. Good news fades; a failure stays until it is dismissed.

import { explain, isFailure } from "../api.js";
import { all, box, html, part } from "../dom.js";
import { spoken } from "../words.js";

const GOOD_NEWS_MS = 30_000;
const MOST_GOOD_NEWS = 3;

/** @param {string} tone @param {string} text @param {Child} control */
export function toast(tone, text, control = null) {
  const dismiss = { class: "plain", "aria-label": "Dismiss", click: () => node.remove() };
  /** @type {HTMLElement} */
  const node = html(
    "div",
    { class: `toast ${tone}`, role: tone === "bad" && "alert", "data-text": text },
    box("", spoken(text)),
    control,
    html("button", dismiss, "×"),
  );
  for (const it of all(".toast:not(.good)")) if (it.dataset.text === text) it.remove();
  part("#toasts").append(node);
  if (tone === "good") {
    for (const old of all(".toast.good").slice(0, -MOST_GOOD_NEWS)) old.remove();
    setTimeout(() => node.matches(":hover, :focus-within") || node.remove(), GOOD_NEWS_MS);
  }
  return node;
}

/** @param {unknown} error */
export function complain(error) {
  if (!isFailure(error, "signed_out")) toast("bad", explain(error));
}

/** @param {string[] | undefined} warnings */
export function warn(warnings) {
  for (const text of warnings ?? []) toast("warn", text);
}
