// The server's codes, counts and times, as a person says them.

import { code, html } from "./dom.js";

/** @type {Record<string, string>} */
const WORDS = {
  archived: "retired",
  superseded: "replaced",
  missing: "code gone",
  unconfirmed: "confirmation taken back",
  promoted: "made global",
  "human-explicit": "a person",
  agent: "an agent",
  "external-tool": "a tool",
  system: "Moorline",
  "claude-code": "Claude Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  link_not_active: "the link is not active",
  link_expired: "the link has expired",
  link_not_found: "the partner does not know the link",
  contract_version_too_old: "the new terms are not accepted yet",
  domain_not_shared: "that is not shared",
  budget_exceeded: "the day's reads are spent",
  remote_failure: "the partner's server failed",
  busy: "another call was under way",
};

export const KINDS = ["decision", "lesson", "pattern", "fact", "preference", "handoff"];

/** @param {string} name */
export const word = (name) =>
  (Object.hasOwn(WORDS, name) && WORDS[name]) || name.replaceAll("_", " ");

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text */
export const sentence = (text) => capital(text) + (/[.?!]$/.test(text) ? "" : ".");

/** @param {number} count @param {string} one @param {string} many */
export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @param {string} text @param {number} most */
export const shortened = (text, most) =>
  text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;

/** @param {string} title */
export const quoted = (title) => `“${shortened(title, 70)}”`;

/** One line in which `this` is code, as in titles and the server's messages. @param {string} text */
export const spoken = (text) =>
  text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((piece, at) => (at % 2 ? code(piece) : piece));

/** Markdown on one line, as in a list: code is kept, and the marks of layout go. @param {string} text */
export const gist = (text) =>
  spoken(text.replace(/```\w*\s([^`]+?)\s?(```|$)/g, "`$1`")).map((piece) =>
    typeof piece === "string"
      ? piece.replace(/\*\*(\S[^*]*)\*\*|^#+ |\|( ?:?-{3,}:? ?\|)+/g, "$1")
      : piece,
  );

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const INSTANT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {string} time */
export const instant = (time) => html("time", { datetime: time }, INSTANT.format(new Date(time)));

/** @param {string} time */
export function when(time) {
  const date = new Date(time);
  const seconds = (date.getTime() - Date.now()) / 1000;
  const unit = UNITS.find(([, size]) => Math.abs(seconds) >= size);
  const near = unit ? RELATIVE.format(Math.trunc(seconds / unit[1]), unit[0]) : "just now";
  const text = Math.abs(seconds) > 14 * 86_400 ? DAY.format(date) : near;
  return html("time", { datetime: time, title: INSTANT.format(date) }, text);
}
