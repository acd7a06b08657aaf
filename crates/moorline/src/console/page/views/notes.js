// Every note, the newest first.

import { ask, call } from "../api.js";
import { box, empty, heading, link } from "../dom.js";
import { choice, filters, given, searchField } from "../parts/filters.js";
import { itemRow } from "../parts/items.js";
import { list } from "../parts/list.js";
import { caveats } from "../parts/load.js";
import { onUndo } from "../parts/undo.js";
import { route } from "../place.js";
import { mayWrite } from "../session.js";
import { capital, KINDS } from "../words.js";

const PAGE = 30;
const SHOWN = {
  "": "Active",
  unmoored: "Unmoored",
  global: "Global",
  archived: "Retired",
  superseded: "Replaced",
  all: "All",
};

export const KIND_CHOICES = {
  "": "Any kind",
  ...Object.fromEntries(KINDS.map((it) => [it, capital(it)])),
};

/** @param {string=} cursor */
async function load(cursor) {
  const [show, kind, tag] = ["show", "kind", "tag"].map(given);
  const answer = await (show === "unmoored"
    ? ask("unmoored", { limit: PAGE, cursor })
    : call("list_notes", {
        scope: show === "global" ? "global" : "hybrid",
        status: show && show !== "global" ? [show] : undefined,
        kinds: kind && [kind],
        tags: tag && [tag],
        limit: PAGE,
        summary_chars: 240,
        cursor,
      }));
  return {
    items: /** @type {Item[]} */ (answer.items),
    next: answer.next_cursor,
    notices: caveats(answer),
  };
}

function nothing() {
  if (["show", "kind", "tag"].some(given)) return empty("No such notes");
  return empty(
    "No notes yet",
    "Agents save them as they work. ",
    mayWrite() && link(route("new"), "Write one yourself."),
  );
}

/** @type {View} */
export function notes() {
  const found = list({ noun: ["note"], load, row: (item) => itemRow(item), empty: nothing });
  const narrowing = [choice("Kind", "kind", KIND_CHOICES), searchField("With this tag", "tag")];
  const offer = () => {
    for (const field of narrowing) field.disabled = given("show") === "unmoored";
  };
  const changed = () => {
    offer();
    found.restart();
  };
  offer();
  onUndo(found.node, () => found.refresh());
  return [
    heading("Notes", link(route("search", { in: "notes" }), "Search them")),
    filters(changed, choice("Which notes", "show", SHOWN), narrowing),
    box("card", found.node),
  ];
}
