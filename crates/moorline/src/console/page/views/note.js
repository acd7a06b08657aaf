// A note's own page, and the page for a new one.

import { box, empty, heading } from "../dom.js";
import { editor } from "../parts/editor.js";
import { notePanel } from "../parts/note-panel.js";
import { showWaiting } from "../parts/queue.js";
import { onUndo } from "../parts/undo.js";
import { route } from "../place.js";
import { mayWrite } from "../session.js";

/** @type {View} */
export function note(parameters) {
  const panel = notePanel(parameters.get("id") ?? "", { changed: () => showWaiting(0) });
  onUndo(panel.node, panel.reload);
  return panel.node;
}

/** @type {View} */
export function newNote(parameters) {
  if (!mayWrite()) return [heading("New note"), box("card", empty("A viewer cannot write notes"))];
  const label = parameters.get("at");
  const form = editor({
    id: "new",
    preset: label ? { anchors: [{ label }] } : {},
    focus: "title",
    saved: (id) => location.replace(route("note", { id })),
    closed: () => location.replace(route("notes")),
  });
  return [heading("New note"), box("card sheet", form)];
}
