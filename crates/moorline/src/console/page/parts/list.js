// The one list. It says how much of the whole it shows, leads to the rest, and is as long again
// when the user comes back to it.

import { all, box, faint, html } from "../dom.js";
import { rowsShown } from "../place.js";
import { counted } from "../words.js";
import { button } from "./button.js";
import { region } from "./load.js";

/**
 * @template T
 * @typedef {{items: T[], next?: any, total?: number, notices?: Child, end?: Child}} Page
 *   `next` is given to the next load. `end` stands below a last page that is not the end of all.
 */

/**
 * @template T
 * @param {object} list
 * @param {[string, string?]} list.noun What a row is, and what several are.
 * @param {string=} list.name Tells it from another list of such rows in the view.
 * @param {(next: any) => Promise<Page<T>> | Page<T>} list.load
 * @param {(item: T) => Child} list.row
 * @param {() => Child} list.empty
 */
export function list({ noun, name = noun[0], load, row, empty }) {
  const lengths = rowsShown();
  /** @type {Page<T> | undefined} */
  let kept;
  let isGrowing = false;

  async function gather() {
    let page = (isGrowing && kept) || (await load(undefined));
    isGrowing = false;
    while (page.next && page.items.length < (lengths.get(name) ?? 0)) {
      const more = await load(page.next);
      page = { ...more, notices: page.notices, items: [...page.items, ...more.items] };
    }
    return page;
  }

  async function grow() {
    const had = kept?.items.length ?? 0;
    lengths.set(name, had + 1);
    isGrowing = true;
    await loader.reload(true);
    const added = all(".rows > li", loader.node)[had];
    if (added) all("[data-step]", added)[0]?.focus();
  }

  /** @param {Page<T>} page */
  function render(page) {
    const { items, next, total, notices, end } = page;
    kept = page;
    if (!items.length) return [notices, empty()];
    const more = next && button("Show more", grow);
    if (more) more.dataset.step = "";
    const shown = counted(items.length, ...noun);
    const part = total ? `${items.length} of ${counted(total, ...noun)}` : `The first ${shown}`;
    const rows = items.map((item) => html("li", {}, row(item)));
    return [
      notices,
      html("ul", { class: "rows" }, rows),
      box("list-end", faint(next ? part : (end ?? shown)), more),
    ];
  }

  const loader = region(gather, render, { keeps: true });
  return {
    node: loader.node,
    /** For another question. */
    restart() {
      lengths.delete(name);
      return loader.reload();
    },
    /** For the same question, with at least so many rows. */
    refresh(least = 0) {
      lengths.set(name, Math.max(least, kept?.items.length ?? 0));
      return loader.reload(true);
    },
  };
}

/** A page of what is all here already. @template T @param {T[]} items @returns {Page<T>} */
export function slice(items, start = 0, size = 50) {
  const end = start + size;
  return { items: items.slice(start, end), next: end < items.length && end, total: items.length };
}

/** A row that leads somewhere as a whole. @param {string} href @param {Child} title @param {Child} beside @param {Child[]} below */
export const linkRow = (href, title, beside, ...below) =>
  box(
    "row",
    box("row-head", html("a", { href, class: "row-link", "data-step": true }, title), beside),
    below,
  );
