import { call } from "../api.js";
import { box, faint, filters, html, notices, paged, route, searchField, table } from "../dom.js";
import { prose } from "../items.js";

/** @typedef {{id: string, text: string, metadata?: object, score?: number}} Entry */

/** @param {Entry} entry @param {string} query */
function entryCard({ id, text, metadata, score }, query = "") {
  const about = box(
    "row",
    html("code", {}, id),
    metadata && faint(JSON.stringify(metadata)),
    score && faint(`score ${score.toFixed(2)}`),
  );
  return html("article", { class: "card" }, prose(text, query), about);
}

/** @param {URLSearchParams} parameters */
export async function namespaces(parameters) {
  const { name: namespace, q: query } = Object.fromEntries(parameters);
  if (!namespace) {
    /** @type {{namespaces: {name: string, count: number}[]}} */
    const { namespaces: all } = await call("memory_namespaces");
    const rows = all.map(({ name, count }) => [
      html("a", { href: route("namespaces", { name }), "data-step": true }, name),
      count.toLocaleString(),
    ]);
    const none = box(
      "empty",
      "No namespaces. An application makes one with its first memory_upsert.",
    );
    return [
      html("h1", {}, "Namespaces"),
      rows.length ? box("card", table(["Name", "Entries"], rows)) : none,
    ];
  }
  const head = [
    html("h1", {}, html("a", { href: route("namespaces") }, "Namespaces"), ` / ${namespace}`),
    filters(
      "namespaces",
      html("input", { type: "hidden", name: "name", value: namespace }),
      searchField("Search this namespace", query ?? null),
    ),
  ];
  if (query?.trim()) {
    /** @type {{matches: Entry[], degraded?: string[]}} */
    const { matches, degraded } = await call("memory_search", { namespace, query, top_k: 20 });
    return [
      head,
      notices(degraded),
      matches.length
        ? matches.map((entry) => entryCard(entry, query))
        : box("empty", "Nothing found."),
    ];
  }
  const load = async (/** @type {string=} */ cursor) => {
    /** @type {{entries: Entry[], next_cursor?: string}} */
    const page = await call("memory_list", { namespace, limit: 25, cursor });
    return { rows: page.entries.map((entry) => entryCard(entry)), cursor: page.next_cursor };
  };
  return [head, await paged(load, "It is empty.")];
}
