// The search that agents use, over notes, pages and commits.

import { call, isFailure } from "../api.js";
import { box, empty, heading, notice } from "../dom.js";
import { choice, filters, given, searchField } from "../parts/filters.js";
import { itemRow } from "../parts/items.js";
import { list } from "../parts/list.js";
import { caveats } from "../parts/load.js";
import { hasTree } from "../session.js";
import { KIND_CHOICES } from "./notes.js";

const [AT_FIRST, MOST] = [15, 50];

/** @param {string} query @returns {Promise<Item | undefined>} */
async function byId(query) {
  if (!/^[\w:/-]{8,}$/.test(query) || !/\d/.test(query) || query.startsWith("episode:")) return;
  try {
    return (await call("hydrate", { item_id: query })).item;
  } catch (error) {
    if (!isFailure(error, "not_found", "invalid_args", "forbidden")) throw error;
  }
}

/** @returns {Promise<import("../parts/list.js").Page<Item>>} */
async function find() {
  const [query, source, kind] = ["q", "in", "kind"].map(given);
  if (!query) return { items: [] };
  const named = await byId(query);
  if (named) return { items: [named] };
  const isCommits = source === "history";
  const answer = await call("semantic_search", {
    query,
    source_filter: source,
    ...(!isCommits && {
      scope: "hybrid",
      kinds: kind && [kind],
      tier_filter: ["durable", "episodic", "reference"],
    }),
    limit: MOST,
    explain: true,
    summary_chars: 240,
  });
  const isWeak = answer.confidence_state === "low" && answer.items.length > 0;
  return {
    items: answer.items,
    notices: [
      caveats(answer),
      isWeak && notice("", "Nothing matches well. These are only the nearest."),
    ],
    end:
      answer.items.length === MOST
        ? `These are the best ${MOST}. Narrow the search to find others.`
        : undefined,
  };
}

/** @param {Item} item */
function row(item) {
  const lanes = [
    item.explain?.keyword_rank && "words",
    item.explain?.dense_rank && "meaning",
  ].filter(Boolean);
  const words = given("q")?.match(/[\p{L}\p{N}_]{3,}/gu) ?? [];
  return itemRow(item, words, lanes.length > 0 && `found by ${lanes.join(" and ")}`);
}

/** @type {View} */
export function search() {
  /** @param {import("../parts/list.js").Page<Item>=} rest */
  const load = async (rest) => {
    if (rest) return rest;
    const page = await find();
    const later = page.items.slice(AT_FIRST);
    return {
      ...page,
      items: page.items.slice(0, AT_FIRST),
      next: later.length > 0 && { ...page, items: later },
    };
  };
  const nothing = () =>
    given("q")
      ? empty("Nothing found")
      : empty("Search as an agent does", "Ask a question, give exact words, or paste an id.");
  const found = list({ noun: ["result"], load, row, empty: nothing });
  const sources = { "": "Notes and pages", notes: "Notes", markdown: "Pages", history: "Commits" };
  return [
    heading("Search"),
    filters(
      found.restart,
      searchField("A question, words or an id"),
      hasTree() && choice("Where", "in", sources),
      choice("Kind", "kind", KIND_CHOICES),
    ),
    box("card", found.node),
  ];
}
