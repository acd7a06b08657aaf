// A note, a passage or a commit as a row of any list.

import { badge, code, html, meta } from "../dom.js";
import { route } from "../place.js";
import { gist, spoken, when, word } from "../words.js";
import { linkRow } from "./list.js";
import { mark } from "./marks.js";

/** @type {Record<string, string>} */
const TONES = {
  contradicted: "bad",

  missing: "bad",
  suspect: "warn",
  changed: "warn",
  fresh: "good",
};

/** @param {string} label */
const stateBadge = (label) => badge(word(label), TONES[label]);

/** @param {Finding} finding */
export const findingBadge = ({ label, certain }) => badge(label, certain ? "bad" : "warn");

/** @param {Freshness | Verdict} verdict */
export function verdictBadge({ state, severity }) {
  if (state === "missing" && severity !== "incidental") {
    return badge(word(state), TONES[severity ?? state]);
  }
  return stateBadge(severity ?? state);
}

/** @param {Item} item */
export function standing({ note_kind, note_status = "active", freshness }) {
  if (note_status !== "active") return badge(word(note_status));
  return freshness ? verdictBadge(freshness) : note_kind && badge("unmoored", "hollow");
}

/** @param {Item} item */
export const itemRoute = (item) => route(item.note_kind ? "note" : "passage", { id: item.item_id });

/** @param {Item} item */
export const writer = ({ author, provenance }) => author ?? (provenance && word(provenance));

/** @param {Item} item @param {string[]} words Those to mark. @param {Child} more */
export function itemRow(item, words = [], more = null) {
  const summary = item.compressed_summary ?? item.content;
  return linkRow(
    itemRoute(item),
    mark(html("span", {}, spoken(item.title)), words),
    standing(item),
    summary && mark(html("p", { class: "summary" }, gist(summary)), words),
    meta(
      item.note_kind ?? (item.commit ? ["commit ", code(item.commit)] : "page"),
      item.source_path && `${item.source_path}:${item.line_start}`,
      item.pinned && "pinned",
      item.origin && "shared",
      item.scope === "global" && "global",
      item.tags?.map((tag) => `#${tag}`).join(" "),
      writer(item) && `by ${writer(item)}`,
      when(item.updated_at),
      more,
    ),
  );
}
