// The one way to load a part of the page: it shows that it waits, keeps a failure in sight, and
// never lets an old answer cover a newer one.

import { explain } from "../api.js";
import { all, box, fill, html, notice } from "../dom.js";
import { sentence, spoken } from "../words.js";
import { button } from "./button.js";

const SLOW_MS = 5000;
const LONGEST_REST_MS = 60_000;

/** What an answer says of its own limits. @param {{degraded?: string[], warnings?: string[]}} answer */
export const caveats = ({ degraded = [], warnings = [] }) =>
  [...degraded, ...warnings].map((text) => notice("warn", spoken(sentence(text))));

/**
 * @template T
 * @param {() => Promise<T>} load
 * @param {(answer: T) => Child} render
 * @param {{every?: number, waiting?: string, keeps?: boolean, failed?: () => void}} options With
 *   `every`, it asks again so many seconds apart. One that `keeps` shows its last answer under a failure.
 */
export function region(load, render, { every, waiting = "Loading…", keeps, failed } = {}) {
  const [status, content] = [box("status"), box("content")];
  const node = box("region", status, content);
  let [latest, isLoading, shown, due] = [0, false, "", 0];

  /** @param {boolean} isQuiet It was not asked for, so it shows only what is new. */
  async function reload(isQuiet = false) {
    const [turn, began] = [++latest, Date.now()];
    const wait = (/** @type {string} */ text) =>
      turn === latest && fill(status, html("p", { class: "loading", role: "status" }, text));
    const slow = setTimeout(wait, SLOW_MS, "The server is slow to answer. Still waiting…");
    isLoading = true;
    if (!isQuiet) {
      node.ariaBusy = "true";
      wait(waiting);
    }
    try {
      const answer = await load();
      if (turn !== latest || !node.isConnected) return;
      const text = every ? JSON.stringify(answer) : "";
      fill(status);
      if (!isQuiet || !text || text !== shown) keepingFocus(content, () => render(answer));
      shown = text;
    } catch (error) {
      if (turn !== latest || !node.isConnected) return;
      const message = explain(error);
      if (shown !== message || !status.querySelector(".bad")) {
        fill(
          status,
          notice(
            "bad",
            box("", spoken(message)),
            button("Try again", () => reload()),
          ),
        );
      }
      shown = message;
      if (!keeps) fill(content);
      failed?.();
    } finally {
      clearTimeout(slow);
      if (turn === latest) {
        // A dear question is asked seldom.
        const rest = Math.min(10 * (Date.now() - began), LONGEST_REST_MS);
        due = Date.now() + Math.max((every ?? 0) * 1000, rest);
        [isLoading, node.ariaBusy] = [false, null];
      }
    }
  }

  if (every) {
    const timer = setInterval(() => {
      if (!node.isConnected) clearInterval(timer);
      else if (!isLoading && !document.hidden && Date.now() >= due) reload(true);
    }, 500);
  }
  reload();
  return { node, reload };
}

/** Draws anew, and gives the focus back to the link that had it. @param {HTMLElement} node @param {() => Child} draw */
export function keepingFocus(node, draw) {
  const focused = node.contains(document.activeElement) ? document.activeElement : null;
  fill(node, draw());
  if (!focused || document.activeElement !== document.body) return;
  const href = focused.getAttribute("href");
  const same = href && all("a", node).find((it) => it.getAttribute("href") === href);
  (same || node.closest("main"))?.focus({ preventScroll: true });
}
