// A file or a symbol: its source, its notes, why it is as it is, and the graph around it.

import { ask, call, isFailure } from "../api.js";
import {
  badge,
  box,
  empty,
  fill,
  heading,
  html,
  code as inCode,
  link,
  meta,
  notice,
  section,
} from "../dom.js";
import { choice, filters, given, searchField } from "../parts/filters.js";
import { graph, LENSES } from "../parts/graph.js";
import { itemRow } from "../parts/items.js";
import { linkRow, list, slice } from "../parts/list.js";
import { source } from "../parts/listing.js";
import { caveats, region } from "../parts/load.js";
import { route } from "../place.js";
import { hasTree, mayWrite } from "../session.js";
import { spoken, word } from "../words.js";

/** @typedef {{reference: string, path: string, language?: string, symbol?: Claim, first_line: number, text?: string, members: Claim[], notes: Item[]}} Source */
/** @typedef {{kind: string, item_id?: string, commit?: string, date: string, subject?: string, said?: string, because?: string, change?: string, tried?: Reason, still_there?: string, perhaps_amended_by?: string}} Reason */

/** @type {Record<string, string>} */
const REMAINS = { yes: "still there", partly: "partly still there", no: "no longer there" };

/** @param {Claim} claim */
const claimRow = ({ claim_id, qualname, path, scope, line_start, signature }) =>
  linkRow(
    route("code", { at: claim_id }),
    inCode(qualname || path),
    badge(scope),
    signature && html("p", { class: "summary signature" }, signature),
    meta(path && `${path}:${line_start}`),
  );

/** @param {string=} query */
function finder(query = undefined) {
  const load = async (/** @type {string=} */ cursor) => {
    const words = given("q") ?? query;
    if (!words) return { items: [] };
    const answer = await call("tmf_retrieve", { query: words, limit: 20, cursor });
    const items = /** @type {Claim[]} */ (answer.claims);
    return { items, next: answer.next_cursor, total: answer.total, notices: caveats(answer) };
  };
  const nothing = () =>
    (given("q") ?? query)
      ? empty("No code matches")
      : empty(
          "Find a file or a symbol",
          "See its source, its notes, why it is as it is, and what calls it.",
        );
  const found = list({ noun: ["match", "matches"], load, row: claimRow, empty: nothing });
  return [
    filters(found.restart, searchField("A name, a path or a description")),
    box("card", found.node),
  ];
}

/** @param {Reason} reason */
function reasonRow({
  kind,
  item_id,
  commit,
  date,
  subject,
  said,
  because,
  change,
  tried,
  still_there,
  perhaps_amended_by,
}) {
  const about = meta(
    commit && inCode(commit),
    date,
    change && word(change),
    still_there && REMAINS[still_there],
    perhaps_amended_by && "perhaps amended by a later session",
  );
  if (kind === "session") {
    return linkRow(
      route("episode", { id: item_id }),
      "An agent's session",
      null,
      html("p", { class: "exact" }, said),
      about,
    );
  }
  return box(
    "row",
    box("row-head", html("strong", {}, subject), kind === "revert" && badge("taken back", "warn")),
    tried && html("p", {}, "Tried in ", inCode(tried.commit), `: ${tried.subject}`),
    because && html("p", { class: "exact faint" }, spoken(because)),
    about,
  );
}

/** @param {string} target */
function why(target) {
  /** @type {Promise<any> | undefined} */
  let asked;
  const load = async (/** @type {number=} */ start) => {
    if (!start || !asked) asked = call("why", { target, max_chars: 100_000 });
    const answer = await asked;
    const reasons = /** @type {Reason[]} */ (answer.items).filter((it) => it.kind !== "note");
    const notices = [
      caveats(answer),
      answer.uncommitted && notice("", "It has changes that are not committed."),
    ];
    return {
      ...slice(reasons, start, 6),
      notices,
      end: answer.more ? `${answer.more} more had no room.` : undefined,
    };
  };
  return list({
    noun: ["reason"],
    load,
    row: reasonRow,
    empty: () => empty("History says nothing of it"),
  }).node;
}

/** @param {Claim} symbol */
function around(symbol) {
  const refs = (/** @type {Item} */ note) =>
    (note.freshness?.anchors ?? []).filter((it) => it.severity).map((it) => it.moved_to ?? it.ref);
  const [drawing, problem] = [box(""), box("")];
  const stale = ask("queue").then(
    ({ items }) => new Set(/** @type {Item[]} */ (items).flatMap(refs)),
    () => {
      fill(problem, notice("warn", "The notes could not be checked, so no stale one is marked."));
      return new Set();
    },
  );
  const draw = () => fill(drawing, graph(symbol, given("lens") ?? "", stale));
  const lenses = Object.fromEntries(Object.entries(LENSES).map(([name, it]) => [name, it.label]));
  return section(
    "Graph",
    [problem, draw()],
    filters(draw, choice("What to follow", "lens", lenses)),
  );
}

/** @param {Source} found */
function render({ reference, path, language, symbol, first_line, text, members, notes }) {
  const write = mayWrite() && link(route("new", { at: reference }), "Write a note on it");
  const ofNotes = list({
    noun: ["note"],
    load: (start) => slice(notes, start, 10),
    row: (it) => itemRow(it),
    empty: () => empty("No note is moored here"),
  });
  const outline = () =>
    list({
      noun: ["symbol"],
      load: (start) => slice(members, start, 10),
      row: claimRow,
      empty: () => null,
    }).node;
  const hidden = empty(
    "No source is shown",
    "Configuration, secrets and files that are not code stay in your editor.",
  );
  return [
    heading(inCode(symbol?.qualname ?? reference), link(route("code"), "Find other code")),
    meta(symbol?.scope, language, reference !== path && link(route("code", { at: path }), path)),
    symbol && around(symbol),
    box(
      "halves uneven",
      section("Source", text ? source(text, first_line, language) : hidden),
      box(
        "stack",
        section("Notes", ofNotes.node, write),
        section("Why it is so", why(reference)),
        members.length > 0 && section("In it", outline()),
      ),
    ),
  ];
}

/** @type {View} */
export function code(parameters) {
  if (!hasTree()) {
    return [
      heading("Code"),
      box(
        "card",
        empty(
          "There is no code here",
          "Run ",
          inCode("moorline console"),
          " in a checkout of the project.",
        ),
      ),
    ];
  }
  const at = parameters.get("at")?.trim();
  if (!at) return [heading("Code"), finder()];
  const load = () =>
    ask("source", { id: at }).catch((error) => {
      if (!isFailure(error, "invalid_args", "not_found")) throw error;
    });
  const lost = () => [
    heading("Code"),
    notice("warn", "This names no one piece of today's code. It may have been renamed or removed."),
    finder(at.startsWith("claim_") ? undefined : at.split("::").at(-1)),
  ];
  return region(load, (found) => (found ? render(found) : lost()), { waiting: "Reading the code…" })
    .node;
}
