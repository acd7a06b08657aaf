import { call, Refusal } from "../api.js";
import {
  action,
  badge,
  box,
  choice,
  faint,
  filters,
  html,
  notices,
  refresh,
  route,
  searchField,
} from "../dom.js";
import { card, listing } from "../items.js";
import { draw } from "./drawing.js";

/** @typedef {import("./drawing.js").Hint} Hint */

/** @type {Record<string, string[]>} */
const RELATIONS = {
  "": ["calls"],
  types: ["inherits", "overrides", "uses_type", "injects"],
  data: ["reads", "writes", "reads_env", "reads_config_key"],
  messages: ["publishes_to", "subscribes_to", "publishes_type", "listens_type"],
};

/** @param {URLSearchParams} parameters */
export async function graph(parameters) {
  const { q: query, id } = Object.fromEntries(parameters);
  const head = [
    html("h1", {}, "Graph"),
    filters(
      "graph",
      searchField("A function, class or topic", query ?? null),
      html("button", { class: "primary" }, "Find"),
    ),
  ];
  try {
    if (id) return [head, ...(await around(id, parameters))];
    return [
      head,
      query
        ? await candidates(query)
        : box("empty", "Find a symbol to see what calls it and what it calls."),
    ];
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 403)) throw error;
    return [
      head,
      box(
        "empty",
        "A team's server has no working tree. Run moorline console in a checkout to see its graph.",
      ),
    ];
  }
}

/** @param {string} query */
async function candidates(query) {
  /** @type {{claims: (Hint & {signature?: string})[]}} */
  const { claims } = await call("tmf_retrieve", { query, limit: 12 });
  const cards = claims.map((claim) =>
    box(
      "card",
      html(
        "h2",
        {},
        html(
          "a",
          { href: route("graph", { id: claim.claim_id }), "data-step": true },
          claim.qualname || claim.path,
        ),
      ),
      claim.signature && html("p", {}, html("code", {}, claim.signature)),
      box("row", badge(claim.scope), faint(`${claim.path}:${claim.line_start}`)),
    ),
  );
  return cards.length ? cards : box("empty", "Nothing found.");
}

/** Judges the index against the working tree, and refreshes it only when asked. @param {string} id @param {URLSearchParams} parameters */
async function around(id, parameters) {
  const { show = "", hops = "" } = Object.fromEntries(parameters);
  const walk = {
    entry: id,
    relations: RELATIONS[show],
    hop_limit: hops || 1,
    boundary_types: ["file"],
    semantic_boundaries: false,
    max_nodes: 40,
  };
  const [fragment, { claim }] = await Promise.all([
    call("tmf_fragment", walk),
    call("tmf_explain", { claim_id: id, full: true }),
  ]);
  /** @type {import("./drawing.js").Hop[]} */
  const doubts = fragment.stale_or_unknown.filter(
    (/** @type {object} */ doubt) => "endpoints" in doubt,
  );
  const drawing = draw(claim, fragment.verified_hops, doubts, (to) =>
    route("graph", { id: to, show, hops }),
  );
  const isStale = !claim.fresh || doubts.length > 0;
  const reasons = new Set(
    fragment.gaps.map((/** @type {{reason: string}} */ gap) => gap.reason.replaceAll("_", " ")),
  );
  const diff = claim.fresh ? "" : (await call("tmf_stale_slice", { claim_id: id })).diff;
  return [
    filters(
      "graph",
      html("input", { type: "hidden", name: "id", value: id }),
      html("h2", {}, claim.qualname || claim.path),
      badge(claim.fresh ? "fresh" : "changed since indexing", claim.fresh ? "good" : "warn"),
      choice("show", show, {
        "": "Calls",
        types: "Types",
        data: "Data and settings",
        messages: "Messages",
      }),
      choice("hops", hops, { "": "One step", 2: "Two steps", 3: "Three steps" }),
      isStale && action("Index again", "i", () => call("tmf_warm").then(refresh)),
    ),
    notices(fragment.stop_reason.startsWith("max_") ? ["There is more than is drawn here."] : []),
    box(
      "card",
      box("scroll", drawing),
      faint(
        "Arrows run from the user to what it uses. Dashed parts have changed since indexing. ",
        reasons.size > 0 && `May be incomplete: ${[...reasons].join(", ")}.`,
      ),
    ),
    (claim.notes ?? []).map((/** @type {import("../items.js").Item} */ note) => card(note)),
    (diff || claim.source) &&
      box(
        "card",
        faint(`${claim.path}:${claim.line_start}`),
        listing(diff || claim.source, Boolean(diff)),
      ),
  ];
}
