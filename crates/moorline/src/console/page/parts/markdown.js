// Markdown, from marked's tokens to elements. HTML in it stays text, and an image is only a link,
// so that stored text can neither run nor fetch anything.

import { box, code, html } from "../dom.js";
import { lexer } from "../vendor/marked.js";
import { block } from "./listing.js";

/** @typedef {import("../vendor/marked.js").Token} Token */

/** The lexer's time grows faster than its input. */
const MOST_CHARS = 100_000;
/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" };

/** @param {string} text */
export function markdown(text) {
  try {
    if (text.length <= MOST_CHARS)
      return box("prose", each(lexer(text, { gfm: true, breaks: false })));
  } catch {
    // Nested deeper than the stack allows.
  }
  return box("prose exact", text);
}

/** @param {Token[] | undefined} tokens @returns {Child} */
const each = (tokens) => tokens?.map(one);

/** @param {Token} token @returns {Child} */
function one(token) {
  const { type, text = "", tokens } = token;
  switch (type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return html("p", {}, each(tokens));
    case "heading":
      return html(token.depth && token.depth > 2 ? "h4" : "h3", {}, each(tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
    case "br":
    case "hr":
      return html(type, {}, each(tokens));
    case "list":
      return html(token.ordered ? "ol" : "ul", { start: token.start || null }, each(token.items));
    case "list_item":
      return html("li", {}, each(tokens));
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "code":
      return block(text, token.lang?.split(" ")[0]);
    case "codespan":
      return code(text);
    case "table":
      return table(token);
    case "link":
      return outward(token.href, each(tokens));
    case "image":
      return outward(token.href, `Image: ${text || token.href}`);
    case "escape":
      return text;
    case "text":
      return tokens
        ? each(tokens)
        : token.raw.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (_, name) => ENTITIES[name] ?? "");
    default:
      return html("span", { class: "exact" }, token.raw);
  }
}

/** @param {Token} token */
function table({ header = [], rows = [] }) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {{tokens: Token[]}[]} */ cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, each(cell.tokens))),
    );
  const body = html(
    "tbody",
    {},
    rows.map((cells) => row("td", cells)),
  );
  const whole = html("table", {}, html("thead", {}, row("th", header)), body);
  return html("div", { class: "wide", tabindex: 0, role: "group", "aria-label": "Table" }, whole);
}

/** Only the web is linked to; any other target is shown. @param {string | undefined} href @param {Child} label */
function outward(href = "", label) {
  if (!/^https?:\/\//i.test(href)) return html("span", { class: "unlinked", title: href }, label);
  return html("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, label);
}
