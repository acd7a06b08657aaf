// Source and diffs, character for character.

import { box, faint, html } from "../dom.js";
import { button } from "./button.js";
import { compare, differences } from "./marks.js";

const LINES_AT_ONCE = 400;
const KEYWORDS =
  "as async await break case catch class const continue def defer elif else enum except export extends false False finally fn for from func function if impl import in interface is lambda let match mut new nil None not null package private protected pub public raise return static struct switch throw trait true True try type use var void while with yield";
const STRINGS = `"""[^]*?"""|'''[^]*?'''|"(?:\\\\.|[^"\\\\\\n])*"|(?<![\\w&<])'(?:\\\\.|[^'\\\\\\n])*'`;
const LOOKS = ["comment", "string", "number", "keyword"];

/** @param {string} label @param {Child[]} lines */
const frame = (label, ...lines) =>
  html("pre", { class: "listing", tabindex: 0, role: "group", "aria-label": label }, lines);

/** Colours by the habits that most languages share. @param {string} text @param {string=} language @returns {Child[][]} */
function coloured(text, language) {
  const hashes = /^(py|python|ruby|shell|sh|bash|make|toml|yaml|elixir)$/.test(language ?? "");
  const comments = hashes ? "(?<!\\S)#.*" : "(?<!:)//.*|/\\*[^]*?\\*/";
  const words = KEYWORDS.replaceAll(" ", "|");
  const pattern = new RegExp(`(${comments})|(${STRINGS})|\\b(\\d[\\w.]*)|\\b(${words})\\b`);
  /** @type {Child[][]} */
  const lines = [[]];
  (language ? text.split(pattern) : [text]).forEach((piece, at) => {
    const look = LOOKS[(at % 5) - 1];
    piece?.split("\n").forEach((it, row) => {
      if (row > 0) lines.push([]);
      lines.at(-1)?.push(look && it ? html("span", { class: look }, it) : it);
    });
  });
  return lines;
}

/** @param {string} text @param {string=} language */
export const block = (text, language) =>
  frame(
    "Code",
    html(
      "code",
      {},
      coloured(text, language).map((it, at) => [at > 0 && "\n", it]),
    ),
  );

/** @param {string} look @param {string | number} gutter @param {Child} content */
const line = (look, gutter, content) =>
  html("span", { class: `line ${look}`, "data-gutter": gutter }, content, "\n");

/** With numbers, and a long one part by part. @param {string} text @param {number} first @param {string=} language */
export function source(text, first, language) {
  const lines = coloured(text.replace(/\n$/, ""), language);
  const [shown, count] = [html("code"), faint()];
  const grow = () => {
    const had = shown.childElementCount;
    const added = lines.slice(had, had + LINES_AT_ONCE);
    shown.append(...added.map((it, at) => line("", first + had + at, it)));
    count.textContent = `${shown.childElementCount} of ${lines.length} lines`;
    end.hidden = shown.childElementCount === lines.length;
  };
  const end = box("list-end", count, button("Show more lines", grow));
  grow();
  return [frame("Source", shown), end];
}

/** A unified diff. Where lines were edited one for one, the words that differ are marked. @param {string} text */
export function diff(text) {
  const body = text.replace(/^--- .*\n\+\+\+ .*\n/, "").replace(/\n$/, "");
  const runs = `${body}\n`.match(/(?:^-.*\r?\n)+(?:^\+.*\r?\n)*|[^\n]*\n/gm) ?? [];
  const lines = runs.map((run) => {
    const rows = run.slice(0, -1).split("\n");
    const half = rows.filter((it) => it.startsWith("-")).length;
    return rows.map((row, at) => {
      const [sign, rest] = [row.charAt(0), row.slice(1)];
      if (sign === " ") return line("", "", rest);
      if (sign !== "-" && sign !== "+") return line("hunk", "", row);
      const [old = "", next = ""] = [rows[at % half], rows[(at % half) + half]];
      const words = rows.length === 2 * half ? compare(old.slice(1), next.slice(1)) : [];
      const kept = words.map(([side, it]) => (side === " " ? it.trim() : "")).join("");
      const isEdit =
        2 * kept.length > Math.min(old.slice(1).trim().length, next.slice(1).trim().length);
      const content = isEdit ? differences(words, sign === "-" ? "+" : "-") : rest;
      return line(sign === "-" ? "removed" : "added", sign, content);
    });
  });
  return frame("Changes", html("code", { class: "diff" }, lines));
}
