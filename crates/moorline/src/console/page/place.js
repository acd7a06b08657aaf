// Addresses, and where the user was at each, so that Back returns there.

import { all, part } from "./dom.js";

/** @typedef {{scroll: number, focus?: string | null, rows: Map<string, number>}} Visit */

/** @type {Map<number, Visit>} */
const visits = new Map();
/** @type {Visit} */
let visit = { scroll: 0, rows: new Map() };

history.scrollRestoration = "manual";

/** @param {string} view @param {Record<string, string | undefined>} parameters */
export function route(view, parameters = {}) {
  const given = /** @type {string[][]} */ (Object.entries(parameters).filter((it) => it[1]));
  return `#/${view}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export function address() {
  const [, name = "", query] = location.hash.match(/^#\/([\w-]+)\??(.*)/) ?? [];
  return { name, parameters: new URLSearchParams(query) };
}

/** Changes the address of the view that is shown, without showing it anew. @param {Record<string, string | undefined>} changes */
export function amend(changes) {
  const { name, parameters } = address();
  const all = { ...Object.fromEntries(parameters), ...changes };
  history.replaceState(history.state, "", route(name, all));
}

/** How many rows each list of this visit has shown. */
export const rowsShown = () => visit.rows;

/** Notes where the user is in the view that is being left, and takes up the next. */
export function move() {
  visit.scroll = scrollY;
  visit.focus = document.activeElement?.closest("main a")?.getAttribute("href");
  const key = history.state?.key ?? Math.random();
  history.replaceState({ key }, "");
  visit = visits.get(key) ?? { scroll: 0, rows: new Map() };
  visits.set(key, visit);
}

/** Goes to the top, and to the earlier place once the view has loaded. */
export async function arrive() {
  const [own, main] = [visit, part("main")];
  scrollTo(0, 0);
  (all("[autofocus]", main)[0] ?? main).focus({ preventScroll: true });
  if (!own.scroll && !own.focus) return;
  while (own === visit && main.querySelector("[aria-busy=true]")) {
    await new Promise(requestAnimationFrame);
  }
  if (own !== visit || scrollY > 0) return;
  scrollTo(0, own.scroll);
  const left = all("a", main).find((it) => it.getAttribute("href") === own.focus);
  if (document.activeElement === main) left?.focus({ preventScroll: true });
}
