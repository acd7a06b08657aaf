// A symbol between its users, on the left, and what it uses, on the right. Any node opens one more
// column on its own side, so the graph grows at full size and a side never changes its meaning.

import { ask, call } from "../api.js";
import { all, box, faint, fill, html, svg } from "../dom.js";
import { route } from "../place.js";
import { counted, sentence, spoken, word } from "../words.js";
import { button } from "./button.js";
import { region } from "./load.js";

/** @typedef {{id: string, name: string, path: string, remark?: string, isPossible?: boolean}} Vertex */
/** @typedef {{vertices: Vertex[], remarks: string[]}} Column */

const AT_FIRST = 8;
const AT_ONCE = 50;

/** @type {Record<string, {label: string, sides: [string, string], relations: string[]}>} */
export const LENSES = {
  "": { label: "Calls", sides: ["Callers", "Calls"], relations: ["calls"] },
  types: {
    label: "Types",
    sides: ["Used by", "Uses"],
    relations: ["inherits", "overrides", "uses_type", "injects"],
  },
  data: {
    label: "Data and settings",
    sides: ["Used by", "Uses"],
    relations: ["reads", "writes", "reads_env", "reads_config_key"],
  },
  messages: {
    label: "Messages",
    sides: ["Used by", "Uses"],
    relations: ["publishes_to", "subscribes_to", "publishes_type", "listens_type"],
  },
};

/** @param {string} id @returns {Promise<Column>} */
async function callers(id) {
  /** @type {Column} */
  const column = { vertices: [], remarks: [] };
  /** @param {any[]} found @param {string=} remark */
  const vertices = (found, remark) =>
    found.map((it) => ({
      id: it.caller_id,
      name: it.caller_qualname,
      path: it.caller_path,
      remark,
      isPossible: remark === "possible",
    }));
  let cursor;
  do {
    const page = await call("tmf_callers", { claim_id: id, limit: 500, cursor });
    column.vertices.push(
      ...vertices(page.callers),
      ...vertices(page.via_supertypes, "through a supertype"),
      ...vertices(page.possible, "possible"),
    );
    if (!cursor)
      column.remarks = (page.gaps ?? []).map((/** @type {{detail: string}} */ gap) => gap.detail);
    if (page.truncated) column.remarks.push("there are more possible callers than these");
    cursor = page.next_cursor;
  } while (cursor);
  return column;
}

/** @param {string} id @param {boolean} isLeft @param {string[]} relations @returns {Promise<Column>} */
async function neighbours(id, isLeft, relations) {
  const isCalls = relations.includes("calls");
  if (isLeft && isCalls) return callers(id);
  /** @type {{incoming: Claim[], outgoing: Claim[], unresolved: string[]}} */
  const { incoming, outgoing, unresolved } = await ask("neighbours", { id });
  const vertices = (isLeft ? incoming : outgoing)
    .filter((it) => relations.includes(it.relation ?? ""))
    .map((it) => ({
      id: it.claim_id,
      name: it.qualname,
      path: it.path,
      remark: isCalls ? undefined : word(it.relation ?? ""),
    }));
  const unknown = `it also calls ${unresolved.map((it) => `\`${it}\``).join(", ")}, which could not be resolved`;
  return { vertices, remarks: isCalls && unresolved.length ? [unknown] : [] };
}

/** @param {Claim} symbol @param {string} lens @param {Promise<Set<string>>} stale The code that stale notes are moored to. */
export function graph(symbol, lens, stale) {
  const { sides, relations } = LENSES[lens] ?? /** @type {never} */ (LENSES[""]);
  const wires = svg("svg", { class: "wires", "aria-hidden": true });
  /** The node that each column was opened from. @type {WeakMap<Element, HTMLElement>} */
  const parents = new WeakMap();

  /** @param {Vertex} vertex @param {boolean=} isLeft Not given for the symbol itself. */
  function vertexNode({ id, name, path, remark, isPossible }, isLeft) {
    const about = faint([remark, path].filter(Boolean).join(" · "));
    const label = [html("code", {}, name || path), about];
    const title = `${name} in ${path}`;
    const node = box(
      `vertex ${isPossible ? "possible" : ""} ${isLeft === undefined ? "entry" : ""}`,
      path && isLeft !== undefined
        ? html("a", { href: route("code", { at: id, lens }), title, "data-step": true }, label)
        : html("span", { title }, label),
    );
    if (isLeft !== undefined) {
      const attributes = {
        class: "plain",
        "aria-expanded": "false",
        "aria-label": `${sides[isLeft ? 0 : 1]}: ${name || path}`,
        click: () => open(node, id, isLeft),
      };
      node[isLeft ? "prepend" : "append"](html("button", attributes, isLeft ? "‹" : "›"));
    }
    stale.then((refs) => {
      if (!refs.has(`${path}::${name}`)) return;
      node.classList.add("stale");
      about.prepend("stale note · ");
    });
    return node;
  }

  /** @param {HTMLElement} parent @param {string} id @param {boolean} isLeft */
  function column(parent, id, isLeft) {
    const render = (/** @type {Column} */ { vertices, remarks: said }) => {
      const [shown, more] = [box("vertices"), box("")];
      const grow = (/** @type {number} */ by) => {
        const had = shown.childElementCount;
        shown.append(...vertices.slice(had, had + by).map((it) => vertexNode(it, isLeft)));
        const left = vertices.length - shown.childElementCount;
        fill(
          more,
          left > 0 && button(`Show more (${left} left)`, () => grow(AT_ONCE), { look: "plain" }),
        );
      };
      grow(AT_FIRST);
      const notes = said.map((it) => html("li", {}, spoken(sentence(it))));
      const possible = vertices.filter((it) => it.isPossible).length;
      return [
        html(
          "h3",
          {},
          `${sides[isLeft ? 0 : 1]}: ${vertices.length - possible}`,
          possible > 0 && `, and ${possible} possible`,
        ),
        shown,
        more,
        notes.length > 0 &&
          html(
            "details",
            {},
            html("summary", {}, `May be incomplete (${counted(notes.length, "reason")})`),
            html("ul", {}, notes),
          ),
      ];
    };
    const node = box(
      `column ${isLeft ? "left" : "right"}`,
      region(() => neighbours(id, isLeft, relations), render).node,
    );
    parents.set(node, parent);
    resizes.observe(node);
    return node;
  }

  /** @param {HTMLElement} vertex @param {string} id @param {boolean} isLeft */
  function open(vertex, id, isLeft) {
    const own = /** @type {HTMLElement} */ (vertex.closest(".column"));
    const toggle = /** @type {HTMLElement} */ (vertex.querySelector("button"));
    const wasOpen = toggle.ariaExpanded === "true";
    const outer = () => (isLeft ? own.previousElementSibling : own.nextElementSibling);
    while (outer()?.matches(".column")) outer()?.remove();
    for (const it of all("[aria-expanded]", own)) it.ariaExpanded = "false";
    if (wasOpen) return;
    toggle.ariaExpanded = "true";
    const next = column(vertex, id, isLeft);
    own[isLeft ? "before" : "after"](next);
    next.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function drawWires() {
    const origin = columns.getBoundingClientRect();
    const paths = all(".column", columns).flatMap((it) => {
      const parent = parents.get(it)?.getBoundingClientRect();
      if (!parent) return [];
      return all(".vertex", it).map((vertex) => {
        const own = vertex.getBoundingClientRect();
        const [from, to] = it.matches(".left") ? [own, parent] : [parent, own];
        const [x1, x2] = [from.right - origin.x, to.left - origin.x];
        const [y1, y2] = [from.y + from.height / 2 - origin.y, to.y + to.height / 2 - origin.y];
        const bend = (x1 + x2) / 2;
        const d = `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2 - 5} ${y2}H${x2}m-5 -4l5 4l-5 4`;
        return svg("path", { d, class: vertex.matches(".possible") && "possible" });
      });
    });
    fill(wires, paths);
  }

  const resizes = new ResizeObserver(drawWires);
  const entry = vertexNode({ id: symbol.claim_id, name: symbol.qualname, path: symbol.path });
  const columns = box(
    "columns",
    wires,
    column(entry, symbol.claim_id, true),
    box("column", entry),
    column(entry, symbol.claim_id, false),
  );
  resizes.observe(columns);
  return html(
    "div",
    {
      class: "graph",
      tabindex: 0,
      role: "group",
      "aria-label": `The graph around ${symbol.qualname}`,
    },
    columns,
  );
}
