// The editor's two lists: tags, and anchors, which are found by searching the code.

import { ask, call } from "../api.js";
import { box, code, faint, fill, html } from "../dom.js";
import { hasTree } from "../session.js";
import { region } from "./load.js";

/** @typedef {import("./drafts.js").Chip} Chip */

const TYPING_MS = 200;
const MOST_OFFERED = 8;

/** @param {string} label @param {Child} content @param {() => void} click */
const chip = (label, content, click) =>
  html(
    "span",
    { class: "chip" },
    content,
    html("button", { type: "button", class: "plain", "aria-label": `Remove ${label}`, click }, "×"),
  );

/** @param {KeyboardEvent} event */
const isEnter = (event) =>
  event.key === "Enter" && !event.ctrlKey && !event.metaKey && !event.isComposing;

/** @param {{tags: string[]}} fields @param {() => void} changed */
export function tagPicker(fields, changed) {
  const chips = box("chips");
  const set = (/** @type {string[]} */ tags) => {
    fields.tags = [...new Set(tags)];
    draw();
    changed();
  };
  const without = (/** @type {string} */ tag) => () => {
    set(fields.tags.filter((it) => it !== tag));
    field.focus();
  };
  const draw = () =>
    fill(
      chips,
      fields.tags.map((tag) => chip(tag, tag, without(tag))),
    );
  const add = () => {
    const tag = field.value.trim();
    field.value = "";
    if (tag) set([...fields.tags, tag]);
  };
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (!isEnter(event) && event.key !== ",") return;
    event.preventDefault();
    add();
  };
  const field = html("input", {
    id: "tags",
    placeholder: "Add a tag",
    autocomplete: "off",
    keydown,
    blur: add,
  });
  draw();
  return { node: box("picker inline", field, chips), add };
}

/** What was typed may be an anchor as it stands, such as a path with lines. @param {string} query @returns {Promise<(Chip & {about?: string})[]>} */
async function candidates(query) {
  if (!hasTree()) return [{ label: query, about: "as typed; a checkout will judge it" }];
  const [exact, { claims }] = await Promise.all([
    ask("source", { id: query }).catch(() => null),
    call("tmf_retrieve", { query, limit: MOST_OFFERED }),
  ]);
  const found = /** @type {Claim[]} */ (claims)
    .filter((it) => it.path)
    .map((it) => ({
      label: it.scope === "file" ? it.path : `${it.path}::${it.qualname}`,
      // The id tells overloads apart.
      spelling: it.claim_id,
      about: it.signature || it.scope,
    }));
  return exact && !found.some((it) => it.label === exact.reference)
    ? [{ label: exact.reference }, ...found]
    : found;
}

/** @param {{anchors: Chip[]}} fields @param {() => void} changed */
export function anchorPicker(fields, changed) {
  const [chips, offers] = [box("chips"), box("offers")];
  let timer = 0;
  /** The server refuses an anchor to code that is gone, so any change drops those. @param {Chip[]} anchors */
  const set = (anchors) => {
    fields.anchors = anchors.filter((it) => !it.isGone);
    draw();
    changed();
    field.focus();
  };
  const others = (/** @type {string} */ label) => fields.anchors.filter((it) => it.label !== label);
  const draw = () =>
    fill(
      chips,
      fields.anchors.map(({ label, isGone }) =>
        chip(label, isGone ? [html("del", {}, code(label)), faint("gone")] : code(label), () =>
          set(others(label)),
        ),
      ),
    );
  /** @param {Chip & {about?: string}} offered */
  const offer = ({ label, spelling, about }) => {
    const click = () => {
      field.value = "";
      fill(offers);
      set([...others(label), { label, spelling }]);
    };
    return html(
      "button",
      { type: "button", class: "offer", click },
      code(label),
      about && faint(about),
    );
  };
  const search = () => {
    const query = field.value.trim();
    const render = (/** @type {Chip[]} */ found) => {
      queueMicrotask(() => offers.scrollIntoView({ block: "nearest" }));
      return found.length ? found.map(offer) : html("p", { class: "faint" }, "No code matches.");
    };
    fill(
      offers,
      query && region(() => candidates(query), render, { waiting: "Searching the code…" }).node,
    );
  };
  const input = () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_MS);
  };
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    const stops = [field, ...offers.querySelectorAll("button")];
    const at = stops.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const isDown = event.key === "ArrowDown" || (at === 0 && isEnter(event));
    if (at < 0 || !(isDown || event.key === "ArrowUp")) return;
    event.preventDefault();
    stops[at + (isDown ? 1 : -1)]?.focus();
  };
  const placeholder = hasTree() ? "Search the code, or type path:10-20" : "path, or path::Name";
  const field = html("input", {
    id: "anchors",
    type: "search",
    placeholder,
    autocomplete: "off",
    input,
  });
  draw();
  return { node: html("div", { class: "picker", keydown }, chips, field, offers), field };
}
