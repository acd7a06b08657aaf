// The first screen: is this memory healthy?

import { ask, call } from "../api.js";
import {
  badge,
  box,
  code,
  empty,
  faint,
  fill,
  heading,
  html,
  joined,
  link,
  notice,
  section,
} from "../dom.js";
import { allDrafts } from "../parts/drafts.js";
import { itemRow } from "../parts/items.js";
import { keepingFocus, region } from "../parts/load.js";
import { entryRow, watchQueue } from "../parts/queue.js";
import { route } from "../place.js";
import { hasTree, here, isLocal, mayWrite } from "../session.js";
import { counted, quoted, sentence } from "../words.js";

/** @typedef {import("../parts/queue.js").Queue} Queue */

const FEW = 5;
/** Beyond this the unmoored are not counted. */
const MOST_COUNTED = 99;

/** @param {Child[]} rows */
const rowsOf = (rows) =>
  html(
    "ul",
    { class: "rows" },
    rows.map((it) => html("li", {}, it)),
  );

/** @param {string} label @param {string} meaning @param {string} href @param {string} tone */
function tile(label, meaning, href, tone) {
  const figure = html("strong", {}, "…");
  const node = html("a", { class: "tile", href }, html("span", {}, label), figure, faint(meaning));
  const set = (/** @type {number | string} */ count) => {
    figure.textContent = count.toLocaleString("en");
    node.className = `tile ${Number(count) > 0 ? tone : ""}`;
  };
  return { node, set };
}

/** It never says that all is well before all has been checked. @param {Queue} queue @returns {[string, string, string]} */
function verdict({ entries, notes, pages, hasFailed }) {
  const alarms = entries.filter((it) => it.severity !== "incidental").length;
  const parts = [
    notes && counted(notes.checked, "moored note"),
    pages && `${counted(pages.checked, "statement")} in ${counted(pages.pages, "page")}`,
  ];
  const checked =
    notes || pages
      ? `Checked against the working tree: ${parts.filter(Boolean).join(", and ")}.`
      : "";
  if (alarms) {
    const tone = entries[0]?.severity === "contradicted" ? "bad" : "warn";
    return [tone, `${counted(alarms, "statement needs", "statements need")} your review`, checked];
  }
  if (hasFailed) return ["warn", "The memory could not be checked", checked];
  if (!notes || !pages) return ["", "Checking…", checked];
  if (!notes.checked && !pages.checked)
    return ["", "Nothing to check yet", "No note or page speaks of this project's code."];
  const isPartial = notes.unchecked || pages.unchecked.length || notes.degraded?.length;
  return isPartial
    ? ["warn", "Nothing is known to be wrong, but not all could be checked", checked]
    : ["good", "Nothing is known to be wrong", checked];
}

/** @param {string} tone @param {string} title @param {Child} detail @param {Child} control */
const headline = (tone, title, detail, control = null) =>
  box(
    `headline ${tone}`,
    box("", html("h2", {}, title), html("p", { class: "faint" }, detail)),
    control,
  );

/** @param {Node} unmoored Its tile. */
function standing(unmoored) {
  if (!hasTree()) {
    const advice = [
      "That takes the code. Run ",
      code("moorline console"),
      " in a checkout of the project.",
    ];
    return { top: headline("", "Notes cannot be checked here", advice) };
  }
  const tiles = {
    contradicted: tile("Contradicted", "The code says otherwise", route("review"), "bad"),
    suspect: tile(
      "Suspect",
      "What they speak of changed",
      route("review", { from: "suspect" }),
      "warn",
    ),
    incidental: tile(
      "Incidental",
      "Changed, but elsewhere",
      route("review", { from: "incidental" }),
      "",
    ),
  };
  const [summary, worst] = [box("", headline("", "Checking…", "")), box("")];
  const { nodes } = watchQueue((queue) => {
    const { entries, notes, pages, hasFailed } = queue;
    const begin =
      entries.length > 0 && html("a", { class: "button primary", href: route("review") }, "Review");
    keepingFocus(summary, () => headline(...verdict(queue), begin));
    for (const [severity, it] of Object.entries(tiles)) {
      const count = entries.filter((entry) => entry.severity === severity).length;
      it.set(hasFailed ? "?" : count || (notes && pages ? 0 : "…"));
    }
    keepingFocus(
      worst,
      () =>
        entries.length > 0 &&
        section(
          "Worst first",
          rowsOf(entries.slice(0, FEW).map(entryRow)),
          link(route("review"), `All ${entries.length}`),
        ),
    );
  });
  return {
    top: [
      summary,
      box(
        "tiles",
        Object.values(tiles).map((it) => it.node),
        unmoored,
      ),
      nodes,
    ],
    worst,
  };
}

function welcome() {
  const step = (/** @type {string} */ command, /** @type {string} */ effect) =>
    html("li", {}, code(command), faint(effect));
  const steps = isLocal()
    ? [
        step("moorline setup", "connects your agents, which then save what they learn"),
        step("moorline import PATH", "brings in notes that you have elsewhere"),
      ]
    : [
        step(
          `moorline login ${location.origin}`,
          "in a checkout connects its agents to this server",
        ),
      ];
  return box(
    "card sheet welcome",
    html("h2", { class: "title" }, "No notes yet"),
    html(
      "p",
      {},
      "A note is moored to the code that it names. When that code changes, you see it here.",
    ),
    html("ul", {}, steps),
    mayWrite() &&
      box("", html("a", { class: "button primary", href: route("new") }, "Write the first note")),
  );
}

/** @param {{title: string, is_registered: boolean, has_hooks: boolean, has_run_hook: boolean, fault?: string}} client */
function clientRow({ title, is_registered, has_hooks, has_run_hook, fault }) {
  const row = (/** @type {Node} */ state, /** @type {Child} */ advice = null) =>
    box(
      "row",
      box("row-head", html("strong", {}, title), state),
      advice && html("p", { class: "summary" }, advice),
    );
  if (fault) return row(badge("unreadable", "bad"), sentence(fault));
  if (has_run_hook || (is_registered && !has_hooks))
    return row(badge(has_run_hook ? "connected" : "registered", "good"));
  if (is_registered)
    return row(
      badge("registered", "warn"),
      "Its hooks have not run yet. Restart it, and begin a session.",
    );
  return row(badge("not connected"), [code("moorline setup"), " connects it."]);
}

function drafts() {
  const open = allDrafts().map(({ id, title }) =>
    link(id === "new" ? route("new") : route("note", { id }), quoted(title || "Untitled")),
  );
  return open.length > 0 && notice("", box("", "Not saved yet: ", joined(open)));
}

/** @type {View} */
export function overview() {
  const start = box("");
  const loose = tile(
    "Unmoored",
    "No code can check them",
    route("notes", { show: "unmoored" }),
    "",
  );
  const { top, worst } = standing(loose.node);
  const lately = region(
    () => call("list_notes", { scope: "hybrid", limit: FEW, summary_chars: 160 }),
    (/** @type {{items: Item[]}} */ { items }) => {
      fill(start, !items.length && welcome());
      return items.length ? rowsOf(items.map((it) => itemRow(it))) : empty("Nothing yet");
    },
    { every: 10 },
  );
  const unmoored = region(
    () => ask("unmoored", { limit: MOST_COUNTED }),
    (/** @type {{items: Item[], next_cursor?: string}} */ { items, next_cursor }) => {
      loose.set(next_cursor ? `${MOST_COUNTED}+` : items.length);
      return items.length ? rowsOf(items.slice(0, 3).map((it) => itemRow(it))) : empty("None");
    },
    { every: 10, failed: () => loose.set("?") },
  );
  const clients = () =>
    region(
      () => ask("clients"),
      (found) =>
        found.length
          ? rowsOf(found.map(clientRow))
          : empty("No client was found", code("moorline setup --client NAME"), " connects one."),
      { every: 10 },
    ).node;
  const fault = here.team?.fault;
  return [
    heading("Overview"),
    fault && notice("bad", box("", `The team's server cannot be used. ${sentence(fault)}`)),
    drafts(),
    start,
    top,
    box(
      "halves",
      box(
        "stack",
        worst,
        section(
          "Unmoored",
          unmoored.node,
          link(route("notes", { show: "unmoored" }), "All unmoored"),
        ),
      ),
      box(
        "stack",
        section("Written lately", lately.node, link(route("notes"), "All notes")),
        isLocal() && hasTree() && section("Clients", clients()),
      ),
    ),
  ];
}
