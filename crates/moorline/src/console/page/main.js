// Signing in, choosing the project, and showing the view that the address names.

import { ask, explain, isFailure, listProjects } from "./api.js";
import { box, fill, part } from "./dom.js";
import { markView, showBareFrame, showFrame } from "./frame.js";
import { onKey } from "./keys.js";
import { region } from "./parts/load.js";
import { address, arrive, move } from "./place.js";
import { finishSignOn, hasToken, here, isLocal, redeemTicket, signOut } from "./session.js";
import { code } from "./views/code.js";
import { conversation } from "./views/conversation.js";
import { episode } from "./views/episode.js";
import { health } from "./views/health.js";
import { history as past } from "./views/history.js";
import { links } from "./views/links.js";
import { namespaces } from "./views/namespaces.js";
import { newNote, note } from "./views/note.js";
import { notes } from "./views/notes.js";
import { overview } from "./views/overview.js";
import { passage } from "./views/passage.js";
import { projects } from "./views/projects.js";
import { review } from "./views/review.js";
import { search } from "./views/search.js";
import { signIn } from "./views/sign-in.js";
import { task } from "./views/task.js";
import { capital } from "./words.js";

/** Each view, with the listed one that it belongs under. @type {Record<string, [View, string?]>} */
const VIEWS = {
  overview: [overview],
  review: [review],
  notes: [notes],
  note: [note, "notes"],
  new: [newNote, "notes"],
  search: [search],
  passage: [passage, "search"],
  code: [code],
  history: [past],
  episode: [episode, "history"],
  task: [task, "history"],
  conversation: [conversation, "history"],
  namespaces: [namespaces],
  links: [links],
  health: [health],
  projects: [projects],
};

/** @type {"outside" | "choosing" | "inside"} */
let stage = "outside";

function show() {
  if (location.hash.startsWith("#token=")) return void start();
  if (stage === "outside") return;
  const { name: wanted, parameters } = address();
  const known = Object.hasOwn(VIEWS, wanted) ? wanted : "overview";
  const name = stage === "choosing" ? "projects" : known;
  const [view, listed = name] = VIEWS[name] ?? [overview];
  move();
  markView(listed);
  document.title = `${capital(listed)} · ${here.project ?? "Moorline"}`;
  fill(part("main"), box(`view ${name}-view`, view(parameters)));
  arrive();
}

/** @param {string=} why */
function showSignIn(why) {
  stage = "outside";
  signOut();
  showBareFrame();
  document.title = "Sign in · Moorline";
  fill(part("main"), signIn(why, enter));
}

/** On a server, only a project that exists or that the user has just named. */
async function hasChosenProject() {
  const query = new URLSearchParams(location.search);
  const names = (await listProjects()).map((it) => it.name);
  const [only] = names;
  if (!query.has("project") && only && names.length === 1) {
    query.set("project", only);
    history.replaceState(history.state, "", `?${query}${location.hash}`);
  }
  return query.has("project") && (names.includes(query.get("project") ?? "") || query.has("new"));
}

async function identify() {
  try {
    const hasProject = isLocal() || (await hasChosenProject());
    return { hasProject, about: await ask("about") };
  } catch (error) {
    if (isFailure(error, "forbidden")) showSignIn(explain(error));
    if (isFailure(error, "not_found") && location.search) location.assign("./#/projects");
    throw error;
  }
}

function enter() {
  const gate = region(identify, ({ hasProject, about }) => {
    Object.assign(here, about);
    stage = hasProject ? "inside" : "choosing";
    showFrame(hasProject);
    show();
    return null;
  });
  fill(part("main"), box("view", gate.node));
}

async function start() {
  showBareFrame();
  try {
    await redeemTicket();
    await finishSignOn();
  } catch (error) {
    return showSignIn(explain(error));
  }
  if (hasToken()) enter();
  else showSignIn();
}

addEventListener("hashchange", show);
addEventListener("keydown", onKey);
addEventListener("signed-out", (event) => {
  if (hasToken()) showSignIn(/** @type {CustomEvent} */ (event).detail);
});
await start();
