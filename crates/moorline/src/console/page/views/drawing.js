// A fragment of the code graph in columns: its users to the left of the entry, what it uses to the right.

import { svg } from "../dom.js";

/** @typedef {{claim_id: string, qualname: string, path: string, scope: string, line_start: number, fresh?: boolean}} Hint */
/** @typedef {{hop: number, relation_kind: string, endpoint_hints: Record<string, Hint>, endpoint?: string}} Hop */
/** @typedef {{hint: Hint, column: number, x: number, y: number}} Placed */

const [WIDTH, HEIGHT, GAP_X, GAP_Y, MARGIN] = [232, 44, 72, 12, 6];

/** Gives each node a column beside the one that it was reached from. @param {Hint} entry @param {Hop[]} hops */
function arrange(entry, hops) {
  /** @type {Map<string, Placed>} */
  const placed = new Map([[entry.claim_id, { hint: entry, column: 0, x: 0, y: 0 }]]);
  for (const hop of hops.toSorted((one, other) => one.hop - other.hop)) {
    const [from, to] = Object.values(hop.endpoint_hints);
    if (!from || !to) continue;
    for (const [known, hint, side] of /** @type {const} */ ([
      [from, to, 1],
      [to, from, -1],
    ])) {
      const column = placed.get(known.claim_id)?.column;
      if (column === undefined || placed.has(hint.claim_id)) continue;
      placed.set(hint.claim_id, { hint, column: column + (Math.sign(column) || side), x: 0, y: 0 });
    }
  }
  const columns = Map.groupBy(placed.values(), (node) => node.column);
  const first = Math.min(...columns.keys());
  const rows = Math.max(...[...columns.values()].map((nodes) => nodes.length));
  for (const [column, nodes] of columns) {
    nodes.forEach((node, row) => {
      node.x = MARGIN + (column - first) * (WIDTH + GAP_X);
      node.y = MARGIN + (row + (rows - nodes.length) / 2) * (HEIGHT + GAP_Y);
    });
  }
  const width = columns.size * (WIDTH + GAP_X) - GAP_X / 2 + 2 * MARGIN;
  return { placed, width, height: rows * (HEIGHT + GAP_Y) - GAP_Y + 2 * MARGIN };
}

/** @param {Placed} from @param {Placed} to */
function curve(from, to) {
  const x1 = from.x + (to.x < from.x ? 0 : WIDTH);
  const x2 = to.x + (to.x > from.x ? 0 : WIDTH);
  const [y1, y2] = [
    from.y + HEIGHT / 2 - (from === to ? 9 : 0),
    to.y + HEIGHT / 2 + (from === to ? 9 : 0),
  ];
  const bend = x1 === x2 ? x1 + GAP_X / 2 : (x1 + x2) / 2;
  return `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`;
}

/** The end of a name says more than its start. @param {string} text @param {number} most */
const tail = (text, most) => (text.length > most ? `…${text.slice(1 - most)}` : text);

/** @param {Hint} entry @param {Hop[]} verified @param {Hop[]} doubts @param {(id: string) => string} address */
export function draw(entry, verified, doubts, address) {
  const hops = [...verified, ...doubts];
  const { placed, width, height } = arrange(entry, hops);
  const stale = new Set([...doubts.map((doubt) => doubt.endpoint), !entry.fresh && entry.claim_id]);
  const edges = hops.map((hop) => {
    const [from, to] = Object.values(hop.endpoint_hints).map((hint) => placed.get(hint.claim_id));
    const attributes = { class: doubts.includes(hop) && "stale", "marker-end": "url(#arrow)" };
    return (
      from &&
      to &&
      svg("path", { d: curve(from, to), ...attributes }, svg("title", {}, hop.relation_kind))
    );
  });
  const boxes = [...placed.values()].map(({ hint, x, y }) => {
    const isStale = stale.has(hint.claim_id);
    const place = `${hint.path}:${hint.line_start}`;
    return svg(
      "a",
      {
        href: address(hint.claim_id),
        class: `${hint === entry ? "entry" : ""} ${isStale ? "stale" : ""}`,
        "data-step": true,
      },
      svg("title", {}, `${hint.qualname} in ${place}`),
      svg("rect", { x, y, width: WIDTH, height: HEIGHT, rx: 7 }),
      svg("text", { x: x + 10, y: y + 18 }, tail(hint.qualname || hint.path, 29)),
      svg(
        "text",
        { x: x + 10, y: y + 34, class: "place" },
        isStale ? `changed · ${tail(place, 26)}` : tail(place, 36),
      ),
    );
  });
  const marker = {
    id: "arrow",
    markerWidth: 8,
    markerHeight: 8,
    refX: 8,
    refY: 4,
    orient: "auto",
    markerUnits: "userSpaceOnUse",
  };
  const arrow = svg("marker", marker, svg("path", { d: "M0 0L8 4L0 8z" }));
  return svg(
    "svg",
    {
      class: "drawing",
      width,
      viewBox: `0 0 ${width} ${height}`,
      "aria-label": `The graph around ${entry.qualname}`,
    },
    arrow,
    edges,
    boxes,
  );
}
