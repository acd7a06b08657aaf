// Telling of a change, with the way to take it back.

import { change, Failure, isFailure } from "../api.js";
import { quoted } from "../words.js";
import { button } from "./button.js";
import { toast, warn } from "./toasts.js";

/** Has `react` called after each undo, while `node` is shown. @param {Node} node @param {(id: string) => unknown} react */
export function onUndo(node, react) {
  const listener = (/** @type {Event} */ event) => {
    if (node.isConnected) react(/** @type {CustomEvent} */ (event).detail);
    else removeEventListener("undone", listener);
  };
  addEventListener("undone", listener);
}

/** @param {string} text What was done, and to what. @param {string} id @param {() => Promise<unknown>} takeBack */
export function done(text, id, takeBack) {
  const undo = async () => {
    try {
      await takeBack();
    } catch (error) {
      if (!isFailure(error, "conflict", "not_found")) throw error;
      node.remove();
      throw new Failure("conflict", `Not undone, since it has been changed again: ${text}`);
    }
    node.remove();
    toast("good", `Undone: ${text}`);
    dispatchEvent(new CustomEvent("undone", { detail: id }));
  };
  const node = toast("good", text, button("Undo", undo, { key: "u" }));
}

/**
 * Tells of a change to a note. `tool` takes it back, while the note stays as the change left it.
 * @param {string} verb
 * @param {Awaited<ReturnType<typeof change>>} result
 * @param {string} tool
 * @param {object} args
 */
export function noteDone(verb, { item, stamps, action, warnings }, tool, args = {}) {
  const text = `${verb} ${quoted(item.title)}`;
  warn(warnings);
  if (!stamps || action === "unchanged") toast("good", text);
  else done(text, item.item_id, () => change(item.item_id, { note: stamps.note }, tool, args));
}
