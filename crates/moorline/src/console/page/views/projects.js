// Choosing a project from those that the store has.

import { listProjects } from "../api.js";
import { badge, box, empty, heading, html, meta, notice, section } from "../dom.js";
import { filters, given, searchField } from "../parts/filters.js";
import { linkRow, list, slice } from "../parts/list.js";
import { here, isLocal, mayWrite } from "../session.js";
import { counted, quoted } from "../words.js";

/** A project is part of the address, so that a link to a note leads a teammate to it. @param {Record<string, string>} query */
function addressOf(query) {
  const org = new URLSearchParams(location.search).get("org");
  return `./?${new URLSearchParams({ ...query, ...(org && { org }) })}#/overview`;
}

/** @param {Project} project */
const row = ({ id, name, notes, folders, origins, logged_in }) =>
  linkRow(
    addressOf({ project: isLocal() ? id : name }),
    name,
    id === here.project_id && badge("shown", "good"),
    meta(
      counted(notes, "note"),
      (isLocal() && folders[0]) || origins[0],
      logged_in && "logged in to a team",
    ),
  );

function starter() {
  const name = html("input", {
    required: true,
    pattern: ".*\\S.*",
    "aria-label": "Its name",
    placeholder: "Its name",
  });
  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    location.assign(addressOf({ project: name.value.trim(), new: "1" }));
  };
  return section(
    "Start a project",
    html("form", { class: "filters padded", submit }, name, html("button", {}, "Start")),
  );
}

/** @type {View} */
export function projects() {
  const query = new URLSearchParams(location.search);
  const wanted = query.get("project");
  const load = async (/** @type {number=} */ start) => {
    const [all, words] = [await listProjects(), given("q")?.toLowerCase() ?? ""];
    const isUnknown =
      !isLocal() && wanted && !query.has("new") && !all.some((it) => it.name === wanted);
    return {
      ...slice(
        all.filter((it) => it.name.toLowerCase().includes(words)),
        start,
      ),
      notices: isUnknown && notice("warn", `There is no project ${quoted(wanted)}.`),
    };
  };
  const found = list({
    noun: ["project"],
    load,
    row,
    empty: () =>
      given("q")
        ? empty("No project has such a name")
        : empty("No projects yet", "A project begins with its first note."),
  });
  return [
    heading(
      "Projects",
      isLocal() &&
        wanted &&
        html("a", { href: "./#/overview" }, "Back to where the console was started"),
    ),
    filters(found.restart, searchField("Find a project")),
    box("card", found.node),
    !isLocal() && mayWrite() && starter(),
  ];
}
