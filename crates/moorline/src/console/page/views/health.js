// Whether the store, the model, the index and a team's server work.

import { ask, call } from "../api.js";
import { badge, box, code, facts, heading, html, notice, section } from "../dom.js";
import { caveats, region } from "../parts/load.js";
import { hasTree, isLocal } from "../session.js";
import { sentence, spoken } from "../words.js";

/** @param {number=} count */
const number = (count) => count?.toLocaleString("en");

/** @param {string} title @param {() => Promise<any>} load @param {(answer: any) => [string, Child][]} pairs */
const card = (title, load, pairs) =>
  section(title, box("padded", region(load, (it) => facts(pairs(it)), { every: 15 }).node));

/** @param {[any, About]} answers */
function standing([health, { team, org, role, name, version }]) {
  const [tone, title] = team?.fault
    ? ["bad", "The team's server cannot be used"]
    : health.status === "unavailable"
      ? ["bad", "The store is at fault"]
      : health.degraded?.length
        ? ["warn", "It works, with limits"]
        : ["good", "Everything works"];
  const member = team && [
    ["Team's server", team.url],
    ["Organisation", team.org],
    ["Project there", team.project],
    ["Role", team.role ?? "not known"],
  ];
  const own = isLocal()
    ? [["Team", "This project is not logged in"]]
    : [
        ["Organisation", org],
        ["Signed in as", `${name}, ${role}`],
      ];
  const { model, pending_embeddings } = health;
  return [
    box(`headline ${tone}`, box("", html("h2", {}, title))),
    team?.fault &&
      !health.degraded?.some((/** @type {string} */ it) => it.includes(team.fault ?? "")) &&
      notice("bad", box("", spoken(sentence(team.fault)))),
    caveats(health),
    box(
      "halves",
      section(
        "Server",
        box(
          "padded",
          facts(/** @type {[string, Child][]} */ ([["Version", version], ...(member || own)])),
        ),
      ),
      section(
        "Model",
        box(
          "padded",
          facts([
            ["Name", model.name],
            ["Vectors to come", number(pending_embeddings)],
          ]),
        ),
        badge(model.ready ? "loaded" : "not loaded", model.ready ? "good" : "warn"),
      ),
    ),
  ];
}

/** Under a login the namespaces are the server's, which only their own tool asks. */
const holdings = () =>
  Promise.all([
    call("server_info"),
    call("memory_namespaces").catch(() => null),
    call("files_stats").catch(() => null),
  ]);

/** @type {View} */
export function health() {
  const memory = card("Memory", holdings, ([info, spaces, files]) => [
    ["Project notes", number(info.storage_stats.project_notes)],
    ["Global notes", number(info.storage_stats.global_notes)],
    ["Namespaces", spaces && !spaces.degraded ? number(spaces.namespaces.length) : "not known"],
    ["Ingested files", number(files?.files)],
    ["Store", info.store && code(info.store)],
  ]);
  const graph = () =>
    card(
      "Code graph",
      () => call("tmf_status"),
      (it) => [
        ["Working tree", code(it.root)],
        [
          "Files",
          Object.entries(it.languages ?? {})
            .map(([name, count]) => `${name} ${count}`)
            .join(", ") || "none indexed yet",
        ],
        ["Symbols", number(it.claims)],
        ["Files not yet indexed", number(it.unindexed_files)],
        ["Files skipped", number(it.skipped_files)],
      ],
    );
  return [
    heading("Health"),
    region(() => Promise.all([call("health"), ask("about")]), standing, { every: 5 }).node,
    box("halves", memory, hasTree() && graph()),
  ];
}
