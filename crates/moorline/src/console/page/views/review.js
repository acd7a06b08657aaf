// The queue beside the one statement that is being judged.

import { all, box, code, empty, faint, fill, heading, html } from "../dom.js";
import { batchPanel } from "../parts/batch-panel.js";
import { button } from "../parts/button.js";
import { choice, filters, given } from "../parts/filters.js";
import { findingPanel } from "../parts/finding-panel.js";
import { list, slice } from "../parts/list.js";
import { notePanel } from "../parts/note-panel.js";
import { entryRow, watchQueue } from "../parts/queue.js";
import { onUndo } from "../parts/undo.js";
import { amend } from "../place.js";
import { hasTree, mayWrite } from "../session.js";
import { counted } from "../words.js";

/** @typedef {import("../parts/queue.js").Entry} Entry */

const TOGETHER = "incidental";

/** @type {View} */
export function review(parameters) {
  if (!hasTree()) {
    const advice = [
      "That takes the code. Run ",
      code("moorline console"),
      " in a checkout of the project.",
    ];
    return [heading("Review"), box("card", empty("Notes cannot be checked here", advice))];
  }
  /** @type {import("../parts/queue.js").Queue} */
  let queue = { entries: [], hasFailed: false };
  /** What the address asks for, until it has arrived. */
  let { id: wanted, from } = Object.fromEntries(parameters);
  /** What is open, and the queue as it last stood in it: any writer may take it out. @type {{id: string, among: Entry[], compare?: (entry?: Entry) => void} | undefined} */
  let open;
  let isUntouched = true;
  const [detail, position, together] = [box("detail"), faint(), box("together")];
  const indexOf = (/** @type {string=} */ id) => queue.entries.findIndex((it) => it.id === id);
  const incidental = () =>
    queue.entries.flatMap((it) => (it.severity === "incidental" && it.note) || []);

  /** The nearest entry in one direction that is still in the queue. @param {number} by */
  function beside(by) {
    const among = open?.among ?? [];
    const at = among.findIndex((it) => it.id === open?.id);
    const others = by > 0 ? among.slice(at + 1) : among.slice(0, Math.max(at, 0)).reverse();
    return queue.entries[indexOf(others.find((it) => indexOf(it.id) >= 0)?.id)];
  }

  /** After a change here, the entry that takes the place of the settled one comes next. @param {string} id @param {() => Promise<unknown>} reload */
  const advance = (id, reload) => async () => {
    if (open?.id === id) open.compare = undefined;
    await reload();
    if (open?.id !== id) return;
    select(queue.entries[indexOf(id)] ?? beside(1) ?? beside(-1) ?? queue.entries[0]);
  };

  /** @param {Entry=} entry */
  function select(entry) {
    if (!root.isConnected) return;
    open = entry && { id: entry.id, among: queue.entries };
    if (!entry || !open) fill(detail);
    else if (entry.finding) {
      const panel = findingPanel(entry.finding, {
        changed: advance(entry.id, watch.reloadPages),
        refused: watch.reloadPages,
      });
      open.compare = (today) => queue.pages && panel.compareWith(Boolean(today));
      fill(detail, panel.node);
    } else {
      const panel = notePanel(entry.id, {
        isBrief: true,
        changed: advance(entry.id, watch.reloadNotes),
        refused: watch.reloadNotes,
      });
      open.compare = (today) => queue.notes && panel.compareWith(today?.note?.stamps);
      fill(detail, panel.node);
    }
    opened();
  }

  function selectTogether() {
    open = { id: TOGETHER, among: [] };
    fill(detail, batchPanel(incidental(), advance(TOGETHER, watch.reloadNotes)).node);
    opened();
  }

  /** The keys act on what is open, so it must be in sight. */
  async function opened() {
    amend({ id: open?.id, from: undefined });
    scrollTo(0, 0);
    if (!isUntouched) pane.scrollIntoView({ block: "nearest" });
    await draw();
    const row = all(".current", side)[0];
    if (!row) return;
    const [own, within] = [row.getBoundingClientRect(), scroller.getBoundingClientRect()];
    scroller.scrollTop +=
      Math.min(0, own.top - within.top) + Math.max(0, own.bottom - within.bottom);
  }

  /** @param {number} by */
  function step(by) {
    const next = beside(by);
    if (next) select(next);
    else if (indexOf(open?.id) < 0) select(beside(-by) ?? queue.entries[0]);
  }

  function draw() {
    const [at, total, quiet] = [indexOf(open?.id), queue.entries.length, incidental().length];
    position.textContent = at < 0 ? `${total} in the queue` : `${at + 1} of ${total}`;
    pane.hidden = !open;
    together.hidden = quiet < 2 || !mayWrite();
    fill(quietCount, counted(quiet, "incidental change"));
    return rows.refresh(at + 1);
  }

  function nothing() {
    const { notes, pages, hasFailed } = queue;
    if (!notes || !pages) return hasFailed && empty("The queue is not known");
    return empty(
      "Nothing to review",
      `Checked ${counted(notes.checked, "note")} and ${counted(pages.pages, "page")}.`,
    );
  }

  /** @param {Entry} entry */
  function row(entry) {
    const node = entryRow(entry);
    node.classList.toggle("current", entry.id === open?.id);
    node.querySelector("a")?.setAttribute("aria-current", String(entry.id === open?.id));
    node.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      select(entry);
    });
    return node;
  }

  const rows = list({
    noun: ["statement"],
    load: (start) => slice(queue.entries, start),
    row,
    empty: nothing,
  });
  const watch = watchQueue(
    (news) => {
      queue = news;
      const { entries, notes, pages, hasFailed } = news;
      const asked = entries.find((it) => (wanted ? it.id === wanted : it.severity === from));
      const isAwaited = (wanted || from) && !(notes && pages) && !hasFailed;
      if (wanted === TOGETHER && incidental().length && mayWrite()) selectTogether();
      else if (asked) select(asked);
      else if (!open && !isAwaited && entries.length) select(entries[0]);
      else if (open) {
        const at = indexOf(open.id);
        if (at >= 0) open.among = entries;
        open.compare?.(entries[at]);
      }
      if (open) wanted = from = undefined;
      draw();
    },
    () => given("pages") === "all",
  );
  const quietCount = faint();
  fill(together, quietCount, button("Accept together…", selectTogether, { look: "plain" })).hidden =
    true;
  const scroller = box("queue", rows.node);
  const side = box("card queue-side", scroller, together);
  const steps = box(
    "steps",
    position,
    button("Previous", () => step(-1), { key: "k", look: "plain" }),
    button("Next", () => step(1), { key: "j", look: "plain" }),
  );
  const pane = html("div", { class: "pane", hidden: true }, steps, detail);
  const root = box("split", side, pane);
  for (const type of ["keydown", "pointerdown"])
    addEventListener(type, () => (isUntouched = false), { once: true, capture: true });
  onUndo(root, async (id) => {
    await Promise.all([watch.reloadNotes(), watch.reloadPages()]);
    select(queue.entries[indexOf(id)] ?? queue.entries[indexOf(open?.id)] ?? queue.entries[0]);
  });
  const depth = choice("What to take from pages", "pages", {
    "": "Pages: what is certain",
    all: "Pages: the suspect too",
  });
  return [
    heading(
      "Review",
      filters(() => watch.reloadPages(false), depth),
    ),
    watch.nodes,
    root,
  ];
}
