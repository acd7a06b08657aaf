// Accepting incidental changes together: only the notes that are shown, as they are shown.

import { change, explain, Failure, isFailure } from "../api.js";
import { box, faint, html } from "../dom.js";
import { counted, quoted, spoken } from "../words.js";
import { button } from "./button.js";
import { anchorCard } from "./evidence.js";
import { confirm } from "./note-actions.js";
import { toast } from "./toasts.js";
import { done } from "./undo.js";

const MOST_AT_ONCE = 50;

/** Does `work` for each. One that has been changed meanwhile is passed over, and named. @param {Shown[]} notes @param {(note: Shown) => Promise<unknown>} work */
async function forEach(notes, work) {
  for (const note of notes) {
    try {
      await work(note);
    } catch (error) {
      if (!isFailure(error, "conflict", "not_found")) throw error;
      toast("bad", `${quoted(note.item.title)} was left as it is. ${explain(error)}`);
    }
  }
}

/** @param {import("./queue.js").StaleNote[]} incidental @param {() => unknown} changed */
export function batchPanel(incidental, changed) {
  const rows = incidental.slice(0, MOST_AT_ONCE).map((item) => ({
    item,
    stamps: item.stamps,
    tick: html("input", { type: "checkbox", checked: true }),
  }));
  const accept = async () => {
    const chosen = rows.filter((it) => it.tick.checked);
    if (!chosen.length) throw new Failure("invalid_args", "No note is ticked.");
    /** @type {Shown[]} */
    const accepted = [];
    const undo = (/** @type {Shown} */ { item, stamps }) =>
      change(item.item_id, { note: stamps.note }, "confirm_note", { undo: true });
    try {
      await forEach(chosen, async (note) => {
        const { stamps = note.stamps } = await confirm(note);
        accepted.push({ item: note.item, stamps });
      });
    } finally {
      const [first] = accepted;
      if (first)
        done(`Confirmed ${counted(accepted.length, "note")}`, first.item.item_id, () =>
          forEach(accepted, undo),
        );
      await changed();
    }
  };
  const later = incidental.length - rows.length;
  const sheet = html(
    "article",
    { class: "card sheet" },
    box(
      "sheet-head",
      html("h2", { class: "title" }, "Incidental changes"),
      faint("The code of these notes has changed, but not where they speak of it."),
    ),
    rows.map(({ item, tick }) =>
      box(
        "evidence",
        html("label", { class: "tick" }, tick, html("strong", {}, spoken(item.title))),
        html("p", { class: "faint" }, spoken(item.compressed_summary ?? "")),
        item.freshness?.anchors?.map(anchorCard),
        item.freshness?.more_anchors &&
          faint(`${counted(item.freshness.more_anchors, "more anchor")} on the note's own page`),
      ),
    ),
    box(
      "actions",
      button("Confirm the ticked notes", accept, { key: "c", look: "primary", vouches: true }),
      later > 0 && faint(`${later} more follow after these.`),
    ),
  );
  return { node: box("panel", sheet) };
}
