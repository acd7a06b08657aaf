// Marking words: those that were searched for, those in doubt, and those that differ.

import { html } from "../dom.js";

/** Beyond this many pairs of words, two texts are shown as wholly different. */
const MOST_PAIRS = 2_000_000;

/** @param {string} text */
export const tokens = (text) => text.match(/[\p{L}\p{N}_]+|\s+|./gsu) ?? [];

/** Marks whole words in the text under a node. @template {Node} N @param {N} node @param {string[]} words @param {string} look */
export function mark(node, words, look = "") {
  const wanted = words.filter((it) => it.trim()).sort((a, b) => b.length - a.length);
  if (!wanted.length) return node;
  const any = wanted.map((it) => it.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const pattern = new RegExp(
    `(?<![\\p{L}\\p{N}_])(${any})(?![\\p{L}\\p{N}_])`,
    look === "doubt" ? "u" : "iu",
  );
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    const pieces = text.data.split(pattern);
    if (pieces.length === 1) continue;
    const marked = pieces.map((it, at) => (at % 2 ? html("mark", { class: look }, it) : it));
    text.replaceWith(html("span", {}, marked));
  }
  return node;
}

/**
 * Two texts as runs that both have (" "), or only the old ("-") or the new ("+").
 * @param {string} old @param {string} next @returns {[string, string][]}
 */
export function compare(old, next) {
  const [a, b] = [tokens(old), tokens(next)];
  const width = b.length + 1;
  if (a.length * b.length > MOST_PAIRS)
    return [
      ["-", old],
      ["+", next],
    ];
  const common = new Uint32Array((a.length + 1) * width);
  const at = (/** @type {number} */ i, /** @type {number} */ j) => common[i * width + j] ?? 0;
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i * width + j] =
        a[i] === b[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
    }
  }
  /** @type {[string, string][]} */
  const runs = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const isOld = j === b.length || (i < a.length && at(i + 1, j) >= at(i, j + 1));
    const side = a[i] === b[j] ? " " : isOld ? "-" : "+";
    const text = (side === "+" ? b[j] : a[i]) ?? "";
    if (side !== "+") i++;
    if (side !== "-") j++;
    const last = runs.at(-1);
    if (last?.[0] === side) last[1] += text;
    else runs.push([side, text]);
  }
  return runs;
}

/** What `compare` found, less one side if it is `without`. @param {[string, string][]} runs @param {string=} without */
export const differences = (runs, without) =>
  runs.map(([side, text]) =>
    side === " " ? text : side !== without && html(side === "-" ? "del" : "ins", {}, text),
  );
