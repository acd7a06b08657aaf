// The side of the page: the project, the views, and who is signed in.

import { all, box, faint, fill, html, link, part, svg } from "./dom.js";
import { button } from "./parts/button.js";
import { agree } from "./parts/dialog.js";
import { allDrafts, dropDraft } from "./parts/drafts.js";
import { route } from "./place.js";
import { here, isLocal, mayWrite, signOut } from "./session.js";
import { capital, counted } from "./words.js";

/** The listed views, with the outlines of their icons. */
const ICONS = {
  overview: "M3 3h6v8H3zM11 3h6v4h-6zM11 9h6v8h-6zM3 13h6v4H3z",
  review: "M10 2.5a7.5 7.5 0 1 0 0 15a7.5 7.5 0 0 0 0-15M6.8 10.2l2.2 2.2l4.2-4.6",
  notes: "M5 2.5h7l3.5 3.5V17.5H5zM8 9.5h4.5M8 13h4.5",
  search: "M9 3a6 6 0 1 0 0 12A6 6 0 0 0 9 3M13.5 13.5L17 17",
  code: "M7 5.5L2.5 10L7 14.5M13 5.5l4.5 4.5l-4.5 4.5",
  history: "M10 2.5a7.5 7.5 0 1 0 0 15a7.5 7.5 0 0 0 0-15M10 6v4.3l3 1.7",
  namespaces: "M10 3l7.5 3.7L10 10.4L2.5 6.7zM2.5 10.2L10 14l7.5-3.8M2.5 13.6L10 17.4l7.5-3.8",
  links:
    "M8 12l4-4M9 5.5l1.3-1.3a3.8 3.8 0 0 1 5.5 5.5L14.5 11M11 14.5l-1.3 1.3a3.8 3.8 0 0 1-5.5-5.5L5.5 9",
  health: "M2 10.5h3.5L8 4l4 12l2.5-5.5H18",
};

const brand = () =>
  html(
    "a",
    { class: "brand", href: route("overview") },
    html("img", { src: "icon.svg", alt: "", width: 26, height: 26 }),
    "Moorline",
  );

export const showBareFrame = () => fill(part("#side"), brand());

/** @param {boolean} hasProject */
export function showFrame(hasProject) {
  const views = Object.entries(ICONS).map(([name, d], at) =>
    html(
      "a",
      { href: route(name), "data-view": name, "aria-keyshortcuts": at + 1 },
      svg("svg", { viewBox: "0 0 20 20", "aria-hidden": true }, svg("path", { d })),
      capital(name),
      name === "review" && html("span", { id: "waiting", class: "badge bad", hidden: true }),
      html("kbd", { "aria-hidden": true }, at + 1),
    ),
  );
  const project = html(
    "a",
    { class: "project", href: route("projects"), title: "Choose a project" },
    html(
      "strong",
      {},
      here.project ?? new URLSearchParams(location.search).get("project") ?? "No project",
    ),
    faint(here.branch ?? (isLocal() ? "no working tree" : here.org)),
  );
  const write = { class: "button", href: route("new"), "aria-keyshortcuts": "n" };
  fill(
    part("#side"),
    brand(),
    hasProject && [
      project,
      html("nav", { "aria-label": "Views" }, views),
      mayWrite() && html("a", write, "New note", html("kbd", { "aria-hidden": true }, "n")),
    ],
    box("who", whoIsHere()),
  );
}

function whoIsHere() {
  const { team, name, role } = here;
  if (!isLocal()) return [faint(`${name}, ${role}`), button("Sign out", leave, { look: "plain" })];
  if (team?.fault) return link(route("health"), "The team's server cannot be used");
  return faint(team ? `${team.org ?? "A team"}, as ${team.role}` : "On this machine");
}

/** The next person at this browser must not find the drafts. */
async function leave() {
  const drafts = allDrafts({ everywhere: true });
  const loss = `This browser then forgets ${counted(drafts.length, "unsaved draft")}.`;
  if (drafts.length && !(await agree("Sign out?", loss, "Sign out"))) return;
  for (const { key } of drafts) dropDraft(key);
  signOut();
  location.assign(location.pathname);
}

/** @param {string} name */
export function markView(name) {
  for (const it of all("#side nav a")) it.ariaCurrent = it.dataset.view === name ? "page" : null;
}
