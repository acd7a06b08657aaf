import { call } from "../api.js";
import { action, box, facts, faint, html, moment, refresh, route, toast } from "../dom.js";
import { edit, labels, moorings, prose } from "../items.js";

/** @typedef {import("../items.js").Item} Item */
/** @typedef {{version: number, action: string, at: string, author?: string, title: string, content?: string, reason?: string}} State */

/** @param {URLSearchParams} parameters */
export async function note(parameters) {
  /** @type {{item: Item & {source_refs?: string[], superseded_by?: {note_id: string}}, neighbors_before: Item[], neighbors_after: Item[]}} */
  const { item, neighbors_before, neighbors_after } = await call("hydrate", {
    item_id: parameters.get("id"),
  });
  const linkTo = (/** @type {string} */ id, /** @type {string} */ text) =>
    html("a", { href: route("note", { id }) }, text);
  const text = box("card", prose(item.content ?? ""));
  const head = [html("h1", {}, item.title), labels(item)];
  if (item.source_path) {
    const beside = (/** @type {Item[]} */ blocks) =>
      blocks.map((block) => linkTo(block.item_id, block.title));
    return [
      head,
      text,
      facts([
        ["Before", beside(neighbors_before)],
        ["After", beside(neighbors_after)],
      ]),
    ];
  }

  /** @param {string} tool @param {object} args */
  const change =
    (tool, args = {}) =>
    async () => {
      const { action: done } = await call(tool, { note_id: item.item_id, ...args });
      toast(`Note ${done}.`);
      refresh();
    };
  const erase = async () => {
    if (!confirm("Erase this note and its history for good?")) return;
    await call("delete_note", { note_id: item.item_id });
    location.hash = route("notes");
  };
  const actions =
    item.note_status === "active"
      ? [
          action("Edit", "e", () => edit(text, item, refresh)),
          action(item.pinned ? "Unpin" : "Pin", "p", change("pin_note", { pinned: !item.pinned })),
          ["changed", "moved"].includes(item.freshness?.state ?? "") &&
            action("Still true", "c", change("confirm_note")),
          action("Retire", "r", change("deprecate_note")),
        ]
      : [action("Restore", "u", change("restore_note")), action("Erase", "", erase)];
  text.append(
    facts([
      ["Id", html("code", {}, item.item_id)],
      ["Sources", item.source_refs?.join(", ")],
      [
        "Replaced by",
        item.superseded_by && linkTo(item.superseded_by.note_id, item.superseded_by.note_id),
      ],
    ]),
  );

  /** @type {{versions: State[]}} */
  const { versions } = await call("note_history", { note_id: item.item_id });
  const history = versions.toReversed().map((state) => {
    const isEarlier = state.content !== undefined && state.version !== item.version;
    const when = [`version ${state.version}`, moment(state.at), state.author, state.reason]
      .filter(Boolean)
      .join(" · ");
    return box(
      "stack",
      box(
        "row",
        html("strong", {}, state.action),
        faint(when),
        isEarlier &&
          action("Go back to it", "", change("restore_note", { version: state.version })),
      ),
      isEarlier && box("faint", prose(state.content ?? "")),
    );
  });
  return [
    head,
    box("row", actions),
    box(item.freshness ? "beside" : "stack", text, item.freshness && moorings(item)),
    box("card", html("h2", {}, "History"), history),
  ];
}
