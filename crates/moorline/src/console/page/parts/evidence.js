// Why a statement is in doubt: what the code says now, its diff, and the commit that did it.

import { box, code, faint, html, joined, link } from "../dom.js";
import { route } from "../place.js";
import { hasTree } from "../session.js";
import { sentence, spoken } from "../words.js";
import { verdictBadge } from "./items.js";
import { diff } from "./listing.js";
import { tokens } from "./marks.js";

/** The statement's words that the code contradicts, or else those that it has lost. @param {Freshness=} freshness */
export function wordsInDoubt({ conflicts = [], anchors = [] } = { state: "" }) {
  const alarming = anchors.filter((it) => it.severity && it.severity !== "incidental");
  const lost = alarming.flatMap(({ ref, diff = "", state, moved_to }) => {
    if (state === "missing" || moved_to) {
      const symbol = ref.split("::")[1];
      return symbol ? [symbol, symbol.split(".").at(-1) ?? ""] : [ref];
    }
    if (conflicts.length) return [];
    const side = (/** @type {RegExp} */ lines) => tokens(diff.match(lines)?.join(" ") ?? "");
    const kept = new Set(side(/^[+ ].*/gm));
    return side(/^-.*/gm).filter((it) => /\d|\w{4}/.test(it) && !kept.has(it));
  });
  return [...conflicts.map((it) => it.note_says.replaceAll("`", "")), ...lost];
}

/** @param {string} speaker @param {Conflict[]=} conflicts */
export const disagreements = (speaker, conflicts = []) =>
  conflicts.map(({ note_says, code_says }) =>
    box(
      "versus",
      box("says", faint(`The ${speaker} says`), code(note_says)),
      box("is", faint("The code says"), code(code_says)),
    ),
  );

/** @param {Commit} commit */
export const culprit = ({ commit, subject, date }) =>
  box("culprit", faint("Changed by"), code(commit), html("span", {}, subject), faint(date));

/** @param {string} reference */
export const codeLink = (reference) =>
  hasTree() && !reference.endsWith("/")
    ? link(route("code", { at: reference }), code(reference))
    : code(reference);

/** @param {Verdict} verdict */
export function anchorCard(verdict) {
  const { ref, state, moved_to, reason, changed_by, callees_changed } = verdict;
  const remarks = [
    moved_to && ["It is now ", codeLink(moved_to), "."],
    state === "missing" && "This code is no longer in the working tree.",
    reason && spoken(sentence(reason)),
    callees_changed && [
      "It calls ",
      joined(callees_changed.map((it) => code(it))),
      ", which changed.",
    ],
  ];
  return box(
    "anchor",
    box(
      "anchor-head",
      state === "missing" || moved_to ? code(ref) : codeLink(ref),
      verdictBadge(verdict),
    ),
    remarks.map((it) => it && html("p", {}, it)),
    changed_by && culprit(changed_by),
    verdict.diff && diff(verdict.diff),
  );
}
