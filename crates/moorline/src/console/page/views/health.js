import { call } from "../api.js";
import { badge, box, facts, html, notices } from "../dom.js";

/** @param {string} title @param {[string, import("../dom.js").Child][]} pairs */
const section = (title, pairs) => box("card", html("h2", {}, title), facts(pairs));

/** @param {number | undefined} count */
const number = (count) => count?.toLocaleString();

export async function health() {
  // A store at fault, or a server without a working tree, still has a health to show.
  const optional = (/** @type {string} */ tool) => call(tool).catch(() => null);
  const [state, info, files, code] = await Promise.all([
    call("health"),
    ...["server_info", "files_stats", "tmf_status"].map(optional),
  ]);
  const languages = Object.entries(code?.languages ?? {}).map(
    ([name, count]) => `${name} ${count}`,
  );
  return [
    box(
      "row",
      html("h1", {}, "Health"),
      badge(state.status, state.status === "ok" ? "good" : "bad"),
    ),
    notices(state.degraded),
    box(
      "columns",
      section("Server", [
        ["Version", state.version],
        ["Organisation", info && `${info.org}, as ${info.role}`],
        ["Project", info?.current_project.project_root ?? info?.current_project.project_name],
        ["Store", info?.store],
      ]),
      section("Model", [
        ["Name", state.model.name],
        [
          "State",
          badge(state.model.ready ? "loaded" : "not loaded", state.model.ready ? "good" : "warn"),
        ],
        ["Vectors to come", number(state.pending_embeddings)],
      ]),
      section("Memory", [
        ["Project notes", number(info?.storage_stats.project_notes)],
        ["Global notes", number(info?.storage_stats.global_notes)],
        ["Namespaces", number(info?.storage_stats.namespaces)],
        ["Ingested files", number(files?.files)],
      ]),
      code &&
        section("Code graph", [
          ["Files", languages.join(", ")],
          ["Claims", number(code.claims)],
          ["Files not yet indexed", number(code.unindexed_files)],
          ["Files skipped", number(code.skipped_files)],
        ]),
    ),
  ];
}
