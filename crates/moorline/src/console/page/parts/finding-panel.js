// A statement in a page that no longer holds, and the two ways to settle it here.

import { ask, explain, isFailure } from "../api.js";
import { box, code, faint, fill, html, meta, notice } from "../dom.js";
import { spoken } from "../words.js";
import { button } from "./button.js";
import { codeLink, culprit, disagreements } from "./evidence.js";
import { findingBadge } from "./items.js";
import { diff } from "./listing.js";
import { mark } from "./marks.js";
import { done } from "./undo.js";

/** @type {Record<string, string>} */
const SOURCES = {
  instructions: "instructions for agents",
  memory: "a client's own memory",
  docs: "documentation",
};

/** @param {Finding} finding @param {{changed: () => unknown, refused: () => unknown}} queue */
export function findingPanel(finding, { changed, refused }) {
  const {
    key,
    path,
    line,
    ref,
    statement,
    message,
    patch,
    conflicts = [],
    changed_by,
    moved_to,
  } = finding;
  const [banner, place] = [box("banner"), `${path}:${line}`];
  /** @param {string} remedy @param {string} verb */
  const settle = (remedy, verb) => async () => {
    try {
      await ask("settle-finding", { path, key, remedy });
    } catch (error) {
      if (!isFailure(error, "conflict")) throw error;
      fill(banner, notice("bad", `Nothing was changed. ${explain(error)}`));
      return refused();
    }
    done(`${verb} \`${ref}\` in ${place}`, key, () => ask("unsettle-finding", { id: key }));
    await changed();
  };
  const doubts = conflicts.length ? conflicts.map((it) => it.note_says) : [ref];
  const isOurs = finding.source !== "memory";
  const sheet = html(
    "article",
    { class: "card sheet" },
    box(
      "sheet-head",
      box("title-line", html("h2", { class: "title" }, place), findingBadge(finding)),
      meta(SOURCES[finding.source]),
    ),
    mark(box("prose", html("blockquote", {}, spoken(statement))), doubts, "doubt"),
    box(
      "evidence",
      disagreements("page", conflicts),
      box(
        "anchor",
        box("anchor-head", html("span", {}, spoken(message))),
        moved_to && html("p", {}, "See ", codeLink(moved_to), "."),
        changed_by
          ? culprit(changed_by)
          : html("p", { class: "faint" }, "The change is not committed yet."),
      ),
      patch &&
        box("anchor", box("anchor-head", html("strong", {}, "The mend"), code(path)), diff(patch)),
    ),
    box(
      "actions",
      patch &&
        button("Apply the mend", settle("mend", "Mended"), {
          key: "f",
          look: "primary",
          vouches: true,
        }),
      isOurs &&
        button("Accept as it is", settle("accept", "Accepted"), { key: "a", vouches: true }),
      faint(
        !patch && "Correct the page in your editor. ",
        isOurs && ["Accepting is recorded in ", code(".moorline/baseline.json"), "."],
      ),
    ),
  );
  return {
    node: box("panel", banner, sheet),
    /** @param {boolean} stands Whether the check still finds it. */
    compareWith(stands) {
      if (stands) fill(banner);
      else if (!banner.hasChildNodes() && !sheet.querySelector(".busy")) {
        fill(
          banner,
          notice("warn", "The page or its code has changed, and this finding no longer stands."),
        );
      }
    },
  };
}
