import { call } from "../api.js";
import { box, choice, faint, filters, html, notices, searchField } from "../dom.js";
import { card, SUMMARY_CHARS } from "../items.js";

/** @typedef {import("../items.js").Item} Item */

/** Why a hit stands where it does. @param {Item} hit */
function reasons({ score, explain: { keyword_rank, dense_rank, similarity } = {} }) {
  const meaning = dense_rank
    ? `#${dense_rank} by meaning (cosine ${similarity?.toFixed(2)})`
    : "not found by meaning";
  return faint(
    `Score ${score?.toFixed(2)}: ${keyword_rank ? `#${keyword_rank} by words` : "no word in common"}, ${meaning}`,
  );
}

/** @param {URLSearchParams} parameters */
export async function search(parameters) {
  const query = parameters.get("q")?.trim();
  const source = parameters.get("source");
  const head = [
    html("h1", {}, "Search"),
    filters(
      "search",
      searchField("Ask a question, or give exact words", query ?? null),
      choice("source", source, {
        "": "Notes and docs",
        notes: "Notes",
        markdown: "Docs",
        handoffs: "Handoffs",
      }),
      html("button", { class: "primary" }, "Search"),
    ),
  ];
  if (!query) {
    /** @type {{items: Item[]}} */
    const { items } = await call("recent_context", {
      scope: "hybrid",
      limit: 6,
      summary_chars: SUMMARY_CHARS,
    });
    const recent = [
      faint("What an agent is told when it resumes"),
      items.map((item) => card(item)),
    ];
    return [
      head,
      ...(items.length
        ? recent
        : [box("empty", "No notes yet. The project's docs can be searched already.")]),
    ];
  }
  const narrowed =
    source === "handoffs" ? { tier_filter: ["episodic"] } : { source_filter: source };
  /** @type {{items: Item[], degraded?: string[], confidence_state: string}} */
  const found = await call("semantic_search", {
    query,
    summary_chars: SUMMARY_CHARS,
    scope: "hybrid",
    limit: 15,
    explain: true,
    ...narrowed,
  });
  return [
    head,
    notices(found.degraded),
    found.items.length
      ? faint(`${found.items.length} hits, ${found.confidence_state} confidence`)
      : box("empty", "Nothing found."),
    found.items.map((item) => card(item, query, reasons(item))),
  ];
}
