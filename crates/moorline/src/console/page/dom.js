// Building the page. Strings only ever become text nodes and attribute values, never markup.

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens for the event of its name.
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Child[]} children */
export function nodes(children) {
  const present = children.flat().filter((child) => child || child === 0);
  return present.map((child) => (child instanceof Node ? child : String(child)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} classes @param {Child[]} children */
export const box = (classes, ...children) => html("div", { class: classes }, ...children);

/** @param {Child[]} children */
export const faint = (...children) => html("span", { class: "faint" }, ...children);

/** @param {string} text @param {string} tone */
export const badge = (text, tone = "") => html("span", { class: `badge ${tone}` }, text);

/** @param {string[] | undefined} texts */
export const notices = (texts) => (texts ?? []).map((text) => html("p", { class: "notice" }, text));

/** @param {string} time */
export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Pairs of a name and its value; those without a value are left out. @param {[string, Child][]} pairs */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => nodes([value]).length > 0);
  return html(
    "dl",
    {},
    known.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
  );
}

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const head = html(
    "tr",
    {},
    headings.map((heading) => html("th", {}, heading)),
  );
  const body = rows.map((cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html("td", {}, cell)),
    ),
  );
  return box("scroll", html("table", {}, head, body));
}

/** The address of a view. @param {string} view @param {Record<string, string>} parameters */
export function route(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return `#/${view}${query.size ? `?${query}` : ""}`;
}

/** Shows the present view anew. */
export const refresh = () => window.dispatchEvent(new HashChangeEvent("hashchange"));

/** A form's fields by name. @param {HTMLFormElement} form */
export const fields = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));

/** A form whose fields are a view's parameters. @param {string} view @param {Child[]} children */
export function filters(view, ...children) {
  const go = (/** @type {Event} */ event) => {
    event.preventDefault();
    const wanted = route(view, fields(form));
    if (location.hash === wanted) refresh();
    else location.hash = wanted;
  };
  const change = (/** @type {Event} */ event) =>
    event.target instanceof HTMLSelectElement && go(event);
  const form = html("form", { class: "row", submit: go, change }, ...children);
  return form;
}

/** @param {string} name @param {string | null | undefined} chosen @param {Record<string, string>} options */
export function choice(name, chosen, options) {
  const each = Object.entries(options).map(([value, label]) =>
    html("option", { value, selected: value === chosen }, label),
  );
  return html("select", { name, "aria-label": name }, each);
}

/** @param {string} placeholder @param {string | null} value */
export const searchField = (placeholder, value) =>
  html("input", {
    type: "search",
    name: "q",
    placeholder,
    "aria-label": placeholder,
    value: value ?? "",
    autofocus: !value,
  });

let toastTimer = 0;

/** Says something in passing. @param {string} text */
export function toast(text) {
  const output = document.querySelector("output");
  output?.replaceChildren(text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => output?.replaceChildren(), 6000);
}

/**
 * A button that a key also presses. It is off while its work runs, and a failure is told.
 * @param {string} label @param {string} key @param {() => unknown} work @param {string} classes
 */
export function action(label, key, work, classes = "") {
  const click = async () => {
    button.disabled = true;
    try {
      await work();
    } catch (error) {
      toast(error instanceof Error ? error.message : String(error));
    }
    button.disabled = false;
  };
  const attributes = {
    type: "button",
    class: classes,
    "aria-keyshortcuts": key || undefined,
    click,
  };
  const button = html("button", attributes, label, key && [" ", html("kbd", {}, key)]);
  return button;
}

/**
 * A list that grows a page at a time.
 * @param {(cursor?: string) => Promise<{rows: Node[], cursor?: string}>} load
 * @param {string} whenEmpty
 */
export async function paged(load, whenEmpty) {
  const list = box("stack");
  const extend = async (/** @type {string=} */ from) => {
    const { rows, cursor } = await load(from);
    list.querySelector(":scope > button")?.remove();
    list.append(...nodes([rows, cursor && action("Show more", "m", () => extend(cursor))]));
  };
  await extend(undefined);
  return list.childElementCount ? list : box("empty", whenEmpty);
}
