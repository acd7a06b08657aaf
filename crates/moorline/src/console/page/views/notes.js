import { call } from "../api.js";
import { choice, filters, html, paged } from "../dom.js";
import { card, KINDS, SUMMARY_CHARS } from "../items.js";

/** @param {URLSearchParams} parameters */
export async function notes(parameters) {
  const { status, kind, scope, tag } = Object.fromEntries(parameters);
  const load = async (/** @type {string=} */ cursor) => {
    /** @type {{items: import("../items.js").Item[], next_cursor?: string}} */
    const page = await call("list_notes", {
      status,
      summary_chars: SUMMARY_CHARS,
      kinds: kind,
      scope: scope ?? "hybrid",
      tags: tag,
      limit: 25,
      cursor,
    });
    return { rows: page.items.map((item) => card(item)), cursor: page.next_cursor };
  };
  return [
    html("h1", {}, "Notes"),
    filters(
      "notes",
      choice("status", status, {
        "": "Active",
        archived: "Retired",
        superseded: "Superseded",
        all: "Any status",
      }),
      choice("kind", kind, { "": "Any kind", ...KINDS }),
      choice("scope", scope, { "": "Project and global", project: "Project", global: "Global" }),
      html("input", { name: "tag", placeholder: "Tag", "aria-label": "Tag", value: tag }),
    ),
    await paged(load, "No notes match."),
  ];
}
