// The review queue: each stale note beside its diff, settled with one key.

import { call } from "../api.js";
import { action, box, faint, html, nodes, refresh, toast } from "../dom.js";
import { edit, labels, moorings, prose, stateBadge } from "../items.js";

/** @typedef {import("../items.js").Item} Item */

/** The note that was last retired here, which one key brings back. */
let retired = "";

export async function review() {
  /** @type {{items: Item[], next_cursor?: string}} */
  const { items, next_cursor } = await call("stale_notes", { limit: 50 });
  const desk = box("stack");
  let latest = 0;

  const undo = async () => {
    await call("restore_note", { note_id: retired });
    retired = "";
    refresh();
  };

  /** @param {number} wanted */
  const open = async (wanted) => {
    const [turn, at] = [++latest, Math.max(0, Math.min(wanted, items.length - 1))];
    if (!items[at] && next_cursor) return refresh();
    // While the next note loads, a second press must not reach the last one's buttons.
    for (const button of desk.querySelectorAll("button")) button.ariaKeyShortcuts = null;
    /** @type {Item | undefined} */
    const note = items[at] && (await call("hydrate", { item_id: items[at].item_id })).item;
    if (turn !== latest) return;
    const canUndo = retired && action("Undo retiring", "u", undo);
    if (!note) {
      return desk.replaceChildren(
        box("empty stack", "No note is known to be out of date.", box("", canUndo)),
      );
    }
    const settled = () => {
      items.splice(at, 1);
      return open(at);
    };
    const confirm = async () => {
      await call("confirm_note", { note_id: note.item_id });
      toast(`Confirmed: ${note.title}`);
      await settled();
    };
    const retire = async () => {
      await call("deprecate_note", { note_id: note.item_id, reason: "Its code changed" });
      retired = note.item_id;
      toast(`Retired: ${note.title}`);
      await settled();
    };
    const text = box("card", html("h2", {}, note.title), prose(note.content ?? ""), labels(note));
    const queue = items.map((item, position) =>
      html(
        "button",
        { "aria-current": position === at, click: () => open(position) },
        stateBadge(item.freshness?.state ?? ""),
        item.title,
      ),
    );
    const content = [
      box(
        "row",
        action("Still true", "c", confirm, "primary"),
        action("Edit", "e", () => edit(text, note, refresh)),
        action("Retire", "r", retire),
        action("Previous", "k", () => open(at - 1)),
        action("Next", "j", () => open(at + 1)),
        canUndo,
        faint(`${at + 1} of ${items.length}${next_cursor ? "+" : ""}`),
      ),
      box("beside", text, moorings(note)),
      box("queue", queue),
    ];
    desk.replaceChildren(...nodes(content));
  };

  await open(0);
  return [
    html("h1", {}, "Review"),
    faint("The code under these notes has changed since they were written."),
    desk,
  ];
}
