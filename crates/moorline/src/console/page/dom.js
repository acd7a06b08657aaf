// Building the page. Strings only ever become text nodes and attribute values, never markup.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens for the event of its name.
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value || value === 0 || value === "") element.setAttribute(name, String(value));
  }
  return fill(element, children);
}

/** @param {Child} child @returns {(Node | string)[]} */
export function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [String(child)] : [];
}

/** Replaces what an element holds. @template {Element} E @param {E} element @param {Child[]} children */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const node of nodes(children)) fragment.append(node);
  element.replaceChildren(fragment);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} selector @param {ParentNode} within */
export const all = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** One of the elements that `index.html` has. @param {string} selector */
export const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} classes @param {Child[]} children */
export const box = (classes, ...children) => html("div", { class: classes }, children);

/** @param {Child[]} children */
export const faint = (...children) => html("span", { class: "faint" }, children);

/** @param {Child[]} children */
export const code = (...children) => html("code", {}, children);

/** @param {string} href @param {Child[]} children */
export const link = (href, ...children) => html("a", { href }, children);

/** @param {string} text @param {string} tone */
export const badge = (text, tone = "") => html("span", { class: `badge ${tone}` }, text);

/** @param {string} tone @param {Child[]} children */
export const notice = (tone, ...children) =>
  html("div", { class: `notice ${tone}`, role: tone === "bad" && "alert" }, children);

/** Small facts in a line. @param {Child[]} children */
export const meta = (...children) =>
  box(
    "meta",
    nodes(children).map((child) => html("span", {}, child)),
  );

/** @param {Child} title @param {Child[]} beside */
export const heading = (title, ...beside) => box("heading", html("h1", {}, title), beside);

/** @param {Child} title @param {Child} content @param {Child} beside */
export const section = (title, content, beside = null) =>
  html("section", { class: "card" }, box("card-head", html("h2", {}, title), beside), content);

/** @param {string} title @param {Child[]} advice */
export const empty = (title, ...advice) =>
  box("empty", html("strong", {}, title), advice.length > 0 && html("p", {}, advice));

/** Pairs of a name and its value; those without a value are left out. @param {[string, Child][]} pairs */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => nodes(value).length > 0);
  return html(
    "dl",
    {},
    known.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
  );
}

/** @param {Child[]} items @param {string} between @returns {Child} */
export const joined = (items, between = ", ") => items.map((it, at) => [at > 0 && between, it]);
