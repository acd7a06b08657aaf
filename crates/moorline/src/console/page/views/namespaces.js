// The collections that applications keep.

import { call } from "../api.js";
import { box, code, empty, faint, heading, link } from "../dom.js";
import { excerpt } from "../parts/excerpt.js";
import { filters, given, searchField } from "../parts/filters.js";
import { linkRow, list, slice } from "../parts/list.js";
import { caveats } from "../parts/load.js";
import { mark } from "../parts/marks.js";
import { route } from "../place.js";
import { counted } from "../words.js";

/** @typedef {{id: string, text: string, metadata?: object, truncated?: boolean}} Entry */

const [PAGE, MOST_FOUND] = [25, 100];

function everyNamespace() {
  const load = async (/** @type {number=} */ start) => {
    const answer = await call("memory_namespaces");
    return { ...slice(answer.namespaces, start), notices: caveats(answer) };
  };
  const row = (/** @type {{name: string, count: number}} */ { name, count }) =>
    linkRow(route("namespaces", { name }), name, faint(counted(count, "entry", "entries")));
  const nothing = () =>
    empty("No namespaces", "An application makes one with its first ", code("memory_upsert"), ".");
  return [
    heading("Namespaces"),
    box("card", list({ noun: ["namespace"], load, row, empty: nothing }).node),
  ];
}

/** @type {View} */
export function namespaces(parameters) {
  const namespace = parameters.get("name");
  if (!namespace) return everyNamespace();
  /** @returns {Promise<import("../parts/list.js").Page<Entry>>} */
  const load = async (/** @type {any} */ next) => {
    const query = given("q");
    if (!query) {
      const answer = await call("memory_list", { namespace, limit: PAGE, cursor: next });
      return { items: answer.entries, next: answer.next_cursor, notices: caveats(answer) };
    }
    const answer = await call("memory_search", { namespace, query, top_k: MOST_FOUND });
    const end =
      answer.matches.length === MOST_FOUND
        ? `These are the best ${MOST_FOUND}. Narrow the search to find others.`
        : undefined;
    return {
      ...slice(answer.matches, next, PAGE),
      total: undefined,
      notices: caveats(answer),
      end,
    };
  };
  const exact = (/** @type {string} */ text) =>
    mark(box("exact", text), given("q")?.split(/\s+/) ?? []);
  /** @param {Entry} entry */
  const row = ({ id, text, metadata, truncated }) => {
    const whole = async () => (await call("memory_get", { namespace, id })).text;
    return box(
      "row",
      box("row-head", code(id)),
      excerpt(text, truncated && whole, exact),
      metadata && faint(JSON.stringify(metadata)),
    );
  };
  const found = list({
    noun: ["entry", "entries"],
    load,
    row,
    empty: () => empty(given("q") ? "Nothing found" : "It is empty"),
  });
  return [
    heading([link(route("namespaces"), "Namespaces"), ` / ${namespace}`]),
    filters(found.restart, searchField("Search this namespace")),
    box("card", found.node),
  ];
}
