// Notes, blocks and diffs, as several views show them.

import { call } from "./api.js";
import { action, badge, box, choice, faint, fields, html, moment, route, toast } from "./dom.js";

/** @typedef {{ref: string, state: string, moved_to?: string, diff?: string, callees_changed?: string[]}} Anchor */
/**
 * @typedef {object} Item
 * @property {string} item_id
 * @property {string} title
 * @property {string} scope
 * @property {string} updated_at
 * @property {string} [compressed_summary]
 * @property {string} [content]
 * @property {string} [note_kind]
 * @property {string} [note_status]
 * @property {string} [author]
 * @property {boolean} [pinned]
 * @property {number} [version]
 * @property {number} [score]
 * @property {string[]} [tags]
 * @property {string} [source_path]
 * @property {number} [line_start]
 * @property {number} [line_end]
 * @property {{state: string, anchors?: Anchor[], branch?: string}} [freshness]
 * @property {{keyword_rank?: number, dense_rank?: number, similarity?: number}} [explain]
 */

export const SUMMARY_CHARS = 280;

export const KINDS = Object.fromEntries(
  ["decision", "lesson", "pattern", "fact", "preference", "handoff"].map((kind) => [kind, kind]),
);

/** @type {Record<string, string>} */
const TONES = { fresh: "good", moved: "good", changed: "warn", missing: "bad" };

/** @param {string} state */
export const stateBadge = (state) => badge(state, TONES[state]);

/** Text with what stands in backticks set as code, and the words of `query` marked. @param {string} text @param {string} query */
export function prose(text, query = "") {
  const words = query.match(/[\p{L}\p{N}_]{4,}/gu) ?? [];
  const marked = (/** @type {string} */ part) =>
    words.length
      ? part
          .split(new RegExp(`(${words.join("|")})`, "iu"))
          .map((piece, at) => (at % 2 ? html("mark", {}, piece) : piece))
      : [part];
  const parts = text.split(/(?<!`)`([^`\n]+)`(?!`)/);
  return html(
    "p",
    { class: "text" },
    parts.flatMap((part, at) => (at % 2 ? html("code", {}, marked(part)) : marked(part))),
  );
}

/** What an item is, in one line. @param {Item} item */
export function labels(item) {
  if (item.source_path)
    return box(
      "row",
      badge("docs"),
      faint(`${item.source_path}:${item.line_start}–${item.line_end}`),
    );
  return box(
    "row",
    item.freshness && stateBadge(item.freshness.state),
    item.note_status && item.note_status !== "active" && badge(item.note_status, "bad"),
    [item.note_kind, item.pinned && "pinned", item.scope === "global" && "global"].map(
      (it) => it && badge(it),
    ),
    (item.tags ?? []).map((tag) =>
      html("a", { class: "faint", href: route("notes", { tag }) }, `#${tag}`),
    ),
    faint([moment(item.updated_at), item.author].filter(Boolean).join(" · ")),
  );
}

/** An item in a list. @param {Item} item @param {string} query @param {Node=} more */
export function card(item, query = "", more = undefined) {
  const link = html(
    "a",
    { href: route("note", { id: item.item_id }), "data-step": true },
    item.title,
  );
  return html(
    "article",
    { class: "card" },
    html("h2", {}, link),
    prose(item.compressed_summary ?? "", query),
    labels(item),
    more,
  );
}

/** Lines of code; in a diff, coloured by their first character. @param {string} text @param {boolean} isDiff */
export function listing(text, isDiff) {
  /** @type {Record<string, string>} */
  const classes = isDiff ? { "+": "added", "-": "removed", "@": "hunk" } : {};
  const lines = text
    .trimEnd()
    .split("\n")
    .map((line) => html("span", { class: classes[line.charAt(0)] }, line));
  return html("pre", { tabindex: 0 }, lines);
}

/** The code that a note is moored to, and what has become of it. @param {Item} note */
export function moorings(note) {
  const each = (note.freshness?.anchors ?? []).map((anchor) => {
    const name = (anchor.moved_to ?? anchor.ref).split("::")[1];
    return box(
      "stack",
      box(
        "row",
        stateBadge(anchor.state),
        html("code", {}, anchor.ref),
        name && html("a", { class: "faint", href: route("graph", { q: name }) }, "graph"),
      ),
      anchor.moved_to && faint(`Now ${anchor.moved_to}`),
      anchor.callees_changed &&
        faint(`It calls changed code: ${anchor.callees_changed.join(", ")}`),
      anchor.diff && listing(anchor.diff, true),
    );
  });
  const branch = note.freshness?.branch;
  return box("card", html("h2", {}, "Its code"), branch && faint(`Written on ${branch}`), each);
}

/** Puts an editor in `place`. It saves only over the version that it shows. @param {Element} place @param {Item} note @param {() => void} done */
export function edit(place, note, done) {
  const save = action(
    "Save",
    "",
    async () => {
      if (!form.reportValidity()) return;
      const { tags = "", ...text } = fields(form);
      const saved = await call("update_note", {
        ...text,
        tags: tags.split(","),
        note_id: note.item_id,
        if_version: note.version,
      });
      toast(saved.warnings?.[0] ?? `Saved as version ${saved.item.version}.`);
      done();
    },
    "primary",
  );
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Escape") form.replaceWith(place);
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) save.click();
  };
  const content = html("textarea", { name: "content", required: true }, note.content);
  /** @type {HTMLFormElement} */
  const form = html(
    "form",
    { class: "card editor", keydown, submit: (event) => event.preventDefault() },
    html("label", {}, "Title", html("input", { name: "title", value: note.title, required: true })),
    html("label", {}, "Note", content),
    html("label", {}, "Kind", choice("kind", note.note_kind, KINDS)),
    html(
      "label",
      {},
      "Tags, with commas",
      html("input", { name: "tags", value: note.tags?.join(", ") }),
    ),
    box(
      "row",
      save,
      action("Cancel", "", () => form.replaceWith(place)),
      faint("Ctrl+Enter saves, Esc cancels"),
    ),
  );
  place.replaceWith(form);
  content.focus();
}
