// Fields that narrow a list. They change the address and the list, and are never drawn anew, so
// they keep the focus.

import { html } from "../dom.js";
import { address, amend } from "../place.js";

const TYPING_MS = 250;

/** @param {string} name */
export const given = (name) => address().parameters.get(name)?.trim() || undefined;

/** @param {() => unknown} changed @param {Child[]} fields */
export function filters(changed, ...fields) {
  let timer = 0;
  const apply = () => {
    clearTimeout(timer);
    if (!form.isConnected) return;
    amend(Object.fromEntries([...new FormData(form)].map(([name, it]) => [name, String(it)])));
    changed();
  };
  const input = (/** @type {InputEvent} */ { target }) => {
    clearTimeout(timer);
    timer = setTimeout(apply, target instanceof HTMLSelectElement ? 0 : TYPING_MS);
  };
  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    apply();
    form.closest("main")?.focus({ preventScroll: true });
  };
  const form = html("form", { class: "filters", role: "search", input, submit }, fields);
  // A form with two fields and no button ignores Enter.
  form.append(html("button", { hidden: true }));
  return form;
}

/** @param {string} label @param {string} name */
export const searchField = (label, name = "q") =>
  html("input", {
    type: "search",
    name,
    value: given(name),
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
  });

/** @param {string} label @param {string} name @param {Record<string, string>} options */
export function choice(label, name, options) {
  const option = (/** @type {[string, string]} */ [value, text]) =>
    html("option", { value, selected: value === (given(name) ?? "") }, text);
  return html("select", { name, "aria-label": label }, Object.entries(options).map(option));
}

/** @param {string} label @param {[string, string, boolean][]} all Each one's text and address, and whether it is shown. */
export const tabs = (label, all) =>
  html(
    "nav",
    { class: "tabs", "aria-label": label },
    all.map(([text, href, isShown]) =>
      html("a", { href, "aria-current": isShown && "page" }, text),
    ),
  );
