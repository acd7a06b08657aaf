// A passage of a page among its neighbours, or a commit.

import { call } from "../api.js";
import { box, code, facts, faint, html, joined, meta } from "../dom.js";
import { anchorCard, disagreements, wordsInDoubt } from "../parts/evidence.js";
import { standing } from "../parts/items.js";
import { region } from "../parts/load.js";
import { markdown } from "../parts/markdown.js";
import { mark } from "../parts/marks.js";
import { when } from "../words.js";

/** @param {{item: Item, neighbors_before: Item[], neighbors_after: Item[]}} answer */
function render({ item, neighbors_before, neighbors_after }) {
  const { title, content = "", commit, paths = [], more_paths, freshness } = item;
  const around = (/** @type {Item[]} */ items) =>
    items.map((it) => box("neighbour", markdown(it.content ?? "")));
  return html(
    "article",
    { class: "card sheet" },
    box(
      "sheet-head",
      box("title-line", html("h1", { class: "title" }, title), standing(item)),
      meta(
        commit
          ? html("span", {}, "commit ", code(commit))
          : `${item.source_path}:${item.line_start}`,
        when(item.updated_at),
      ),
    ),
    around(neighbors_before),
    commit ? box("exact", content) : mark(markdown(content), wordsInDoubt(freshness), "doubt"),
    freshness &&
      box(
        "evidence",
        disagreements("page", freshness.conflicts),
        freshness.anchors?.map(anchorCard),
      ),
    around(neighbors_after),
    facts([
      [
        "Files",
        [joined(paths.map((it) => code(it))), more_paths && faint(` and ${more_paths} more`)],
      ],
    ]),
  );
}

/** @type {View} */
export const passage = (parameters) =>
  region(() => call("hydrate", { item_id: parameters.get("id") }), render).node;
