// The frame: navigation, the keyboard, and showing the view that the address names.

import { call, hasToken, Refusal, redeemTicket, signOut } from "./api.js";
import { box, faint, html, nodes, refresh, route } from "./dom.js";
import { graph } from "./views/graph.js";
import { health } from "./views/health.js";
import { links } from "./views/links.js";
import { namespaces } from "./views/namespaces.js";
import { note } from "./views/note.js";
import { notes } from "./views/notes.js";
import { review } from "./views/review.js";
import { search } from "./views/search.js";
import { signInForm } from "./views/sign-in.js";

/** @typedef {(parameters: URLSearchParams) => Promise<import("./dom.js").Child[]>} View */

/** @type {Record<string, View>} */
const LISTED = { search, notes, review, graph, namespaces, links, health };
/** @type {Record<string, View>} */
const VIEWS = { ...LISTED, note };

/** @param {string} selector */
const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const titled = (/** @type {string} */ name) => name.charAt(0).toUpperCase() + name.slice(1);

let latest = 0;

async function show() {
  const turn = ++latest;
  await redeemTicket();
  const [, wanted = "", query] = location.hash.match(/^#\/(\w+)\??(.*)/) ?? [];
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "search";
  part("main").ariaBusy = "true";
  showNavigation(name);
  let content;
  try {
    content = hasToken() ? await VIEWS[name]?.(new URLSearchParams(query)) : signInForm("");
  } catch (error) {
    const message =
      error instanceof Refusal ? error.message : `The server cannot be reached (${error}).`;
    const isSignedOut = error instanceof Refusal && error.status === 401;
    if (isSignedOut) signOut();
    content = isSignedOut
      ? signInForm(message)
      : [html("p", { class: "notice bad", role: "alert" }, message)];
  }
  // A slow answer must not cover a view that was asked for after it.
  if (turn !== latest) return;
  document.title = `${titled(name)} · Moorline`;
  part("main").replaceChildren(...nodes(content ?? []));
  part("main").ariaBusy = "false";
  (part("main [autofocus]") ?? part("main")).focus({ preventScroll: true });
  showProject().catch(() => part("footer").replaceChildren());
}

/** @param {string} current */
function showNavigation(current) {
  const items = Object.keys(LISTED).map((name, at) => {
    const attributes = {
      href: route(name),
      "aria-current": name === current && "page",
      "aria-keyshortcuts": at + 1,
    };
    return html("a", attributes, titled(name), html("kbd", {}, at + 1));
  });
  part("nav").replaceChildren(...items);
}

async function showProject() {
  if (!hasToken()) return part("footer").replaceChildren();
  if (part("footer").childElementCount) return;
  const { current_project: project, org, role, transport } = await call("server_info");
  const click = () => {
    signOut();
    refresh();
  };
  const leave = html("a", { href: route("search"), click }, "Sign out");
  const who = transport === "http" && box("", faint(`${org}, as ${role} · `), leave);
  part("footer").replaceChildren(
    ...nodes([
      html("strong", {}, project.project_name),
      project.branch && faint(project.branch),
      who,
    ]),
  );
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof Element && event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") part("main").focus();
    return;
  }
  // One stray key must not throw away an edit.
  if (document.querySelector(".editor")) return;
  const bound = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (it) => it.ariaKeyShortcuts === event.key,
  );
  if (bound instanceof HTMLElement) {
    if (!event.repeat) bound.click();
  } else if (event.key === "j" || event.key === "k") {
    const steps = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-step]")]);
    const at = steps.indexOf(/** @type {HTMLElement} */ (document.activeElement));
    steps[Math.max(0, at + (event.key === "j" ? 1 : -1))]?.focus();
  } else if (event.key === "/") {
    const field = part("input[type=search]");
    if (field) field.focus();
    else location.hash = route("search");
  } else return;
  event.preventDefault();
}

window.addEventListener("hashchange", show);
window.addEventListener("keydown", onKey);
await show();
