// What can be done to a note as it is shown. Each change is refused if the note is no longer so.

import { change } from "../api.js";
import { box } from "../dom.js";
import { route } from "../place.js";
import { hasTree, mayErase } from "../session.js";
import { quoted } from "../words.js";
import { button } from "./button.js";
import { agree, eraseButton, rehearse } from "./dialog.js";
import { toast, warn } from "./toasts.js";
import { noteDone } from "./undo.js";

/** @typedef {(work: () => Promise<unknown>) => Promise<unknown>} Attempt Runs a change, and shows what came of it. */

/** @param {Shown} shown */
export function confirm({ item, stamps }) {
  const seen = item.freshness?.code_state;
  return change(item.item_id, stamps, "confirm_note", { if_code_state: seen && [seen] });
}

/** @param {Shown} shown @param {number} version */
export async function goBack({ item, stamps }, version) {
  const result = await change(item.item_id, { note: stamps.note }, "restore_note", { version });
  noteDone(`Went back to version ${version} of`, result, "restore_note", { version: item.version });
}

/**
 * @param {Shown} shown
 * @param {{attempt: Attempt, edit: (field: string) => void, isBrief: boolean}} panel
 */
export function noteActions(shown, { attempt, edit, isBrief }) {
  const { item, stamps } = shown;
  const { item_id: id, freshness, pinned = false } = item;
  const send = (/** @type {string} */ tool, args = {}) =>
    change(id, { note: stamps.note }, tool, args);
  /** @param {string} label @param {string | undefined} key @param {() => Promise<unknown>} work */
  const action = (label, key, work, look = "") =>
    button(label, () => attempt(work), { key, look, vouches: true });

  const erase =
    !isBrief &&
    mayErase() &&
    eraseButton("Erase", quoted(item.title), {
      check: () => rehearse("delete_note", { note_id: id }),
      erase: () => send("delete_note"),
      after: () => location.replace(route("notes")),
    });
  if (item.note_status !== "active") {
    const again = {
      replacement_note_id: item.superseded_by?.note_id,
      reason: item.deprecation_reason,
    };
    const restore = async () =>
      noteDone("Restored", await send("restore_note"), "deprecate_note", again);
    return box("actions", action("Restore", undefined, restore, "primary"), box("spacer"), erase);
  }

  const isGone = freshness?.anchors?.some(
    (it) => it.state === "missing" && it.severity !== "incidental",
  );
  const isWrong = freshness?.severity === "contradicted" && !isGone;
  const accept = async () =>
    noteDone("Confirmed", await confirm(shown), "confirm_note", { undo: true });
  const retire = async () => noteDone("Retired", await send("deprecate_note"), "restore_note");
  const pin = async () =>
    noteDone(
      pinned ? "Unpinned" : "Pinned",
      await send("pin_note", { pinned: !pinned }),
      "pin_note",
      { pinned },
    );
  const share = async () => {
    const consequence =
      "It becomes a file under `.moorline/notes`, for you to commit. Whoever can read the repository can then read it.";
    if (!(await agree(`Share ${quoted(item.title)}?`, consequence, "Share", "primary"))) return;
    const result = await send("update_note", { shared: true });
    warn(result.warnings);
    if (result.item.origin)
      toast("good", `Shared as \`${result.item.origin}\`. Commit it with your change.`);
  };
  const moor = isGone ? "Moor to other code" : !freshness && "Moor to code";
  return box(
    "actions",
    isGone && moor && button(moor, () => edit("anchors"), { key: "m", look: "primary" }),
    isWrong && button("Correct it", () => edit("content"), { key: "e", look: "primary" }),
    freshness?.severity && !isGone && action("Still true", "c", accept, isWrong ? "" : "primary"),
    !isWrong && button("Edit", () => edit("content"), { key: "e" }),
    !isGone && moor && button(moor, () => edit("anchors"), { key: "m" }),
    action("Retire", "r", retire),
    !isBrief && [
      action(pinned ? "Unpin" : "Pin", "p", pin),
      hasTree() && !item.origin && action("Share in the repository", undefined, share),
      box("spacer"),
      erase,
    ],
  );
}
