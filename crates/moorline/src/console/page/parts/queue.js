// What needs a person: stale notes and the findings in pages, as one list with the worst first.

import { ask } from "../api.js";
import { all, code, html, meta, notice } from "../dom.js";
import { route } from "../place.js";
import { counted, sentence, spoken } from "../words.js";
import { findingBadge, verdictBadge } from "./items.js";
import { linkRow } from "./list.js";
import { caveats, region } from "./load.js";

/** @typedef {Item & {stamps: Stamps}} StaleNote */
/** @typedef {{id: string, severity: Severity, note?: StaleNote, finding?: Finding}} Entry */
/** @typedef {{items: StaleNote[], checked: number, unchecked: number, unreadable?: {ref: string, reason: string}[], degraded?: string[]}} Notes */
/** @typedef {{findings: Finding[], checked: number, pages: number, unchecked: {path: string, reason: string}[]}} Pages */
/** @typedef {{entries: Entry[], notes?: Notes, pages?: Pages, hasFailed: boolean}} Queue */

/** Of one severity, notes come first, and pages in the order of the check. @param {Entry} entry */
function rank({ severity, finding }) {
  return 2 * ["contradicted", "suspect", "incidental"].indexOf(severity) + (finding ? 1 : 0);
}

/** @param {Notes=} notes @param {Pages=} pages @returns {Entry[]} */
function merge(notes, pages) {
  /** @type {Entry[]} */
  const entries = [];
  for (const note of notes?.items ?? []) {
    entries.push({ id: note.item_id, severity: note.freshness?.severity ?? "suspect", note });
  }
  for (const finding of pages?.findings ?? []) {
    entries.push({
      id: finding.key,
      severity: finding.certain ? "contradicted" : "suspect",
      finding,
    });
  }
  return entries.sort((one, other) => rank(one) - rank(other));
}

/** The count beside Review. Zero hides it, as does a change made where the queue is not watched. @param {number} count */
export function showWaiting(count) {
  for (const it of all("#waiting")) Object.assign(it, { textContent: count, hidden: !count });
}

/** @param {string} summary @param {Child[]} lines */
const blindSpots = (summary, lines) =>
  notice(
    "warn",
    html(
      "details",
      {},
      html("summary", {}, summary),
      html(
        "ul",
        {},
        lines.map((it) => html("li", {}, it)),
      ),
    ),
  );

/**
 * Keeps the queue up to date while its node is shown. Notes do not wait for the pages, whose first
 * check reads history.
 * @param {(queue: Queue) => void} changed
 * @param {() => boolean} wantsSuspect Whether pages that are only suspect belong in it.
 */
export function watchQueue(changed, wantsSuspect = () => false) {
  /** @type {{notes?: Notes | null, pages?: Pages | null}} */
  const known = {};
  /** @param {typeof known} news `null` is a failure. */
  const learn = (news) => {
    const { notes, pages } = Object.assign(known, news);
    const entries = merge(notes ?? undefined, pages ?? undefined);
    showWaiting(entries.filter((it) => it.severity !== "incidental").length);
    changed({
      entries,
      notes: notes ?? undefined,
      pages: pages ?? undefined,
      hasFailed: notes === null || pages === null,
    });
  };
  const ofNotes = region(
    () => ask("queue"),
    (/** @type {Notes} */ notes) => {
      learn({ notes });
      const { unchecked, unreadable = [] } = notes;
      const lines = unreadable.map((it) => [code(it.ref), `: ${it.reason}`]);
      return [
        caveats(notes),
        lines.length > 0 &&
          blindSpots(
            `${counted(Math.max(unchecked, lines.length), "note")} could not be checked`,
            lines,
          ),
      ];
    },
    { every: 3, waiting: "Checking the notes…", failed: () => learn({ notes: null }) },
  );
  const ofPages = region(
    () => ask("findings", { all: wantsSuspect() }),
    (/** @type {Pages} */ pages) => {
      learn({ pages });
      const lines = pages.unchecked.map((it) => [
        it.path !== "." && [code(it.path), ": "],
        spoken(sentence(it.reason)),
      ]);
      return lines.length > 0 && blindSpots("Not all in the pages could be checked", lines);
    },
    { every: 5, waiting: "Checking instructions and docs…", failed: () => learn({ pages: null }) },
  );
  return {
    nodes: [ofNotes.node, ofPages.node],
    reloadNotes: () => ofNotes.reload(true),
    reloadPages: (isQuiet = true) => ofPages.reload(isQuiet),
  };
}

/** @param {Freshness=} freshness */
function cause(freshness) {
  const [conflict] = freshness?.conflicts ?? [];
  if (conflict)
    return ["Says ", code(conflict.note_says), ", but the code says ", code(conflict.code_says)];
  const [anchor] = freshness?.anchors ?? [];
  const fate =
    anchor?.state === "missing" ? " is gone" : anchor?.moved_to ? " has moved" : " has changed";
  return anchor && [code(anchor.ref.split("::").at(-1)), fate];
}

/** @param {Entry} entry */
export function entryRow({ id, note, finding }) {
  const href = route("review", { id });
  if (finding) {
    const { path, line, message, source } = finding;
    const place = source === "memory" ? path.split(/[\\/]/).at(-1) : path;
    return linkRow(
      href,
      `${place}:${line}`,
      findingBadge(finding),
      html("p", { class: "summary" }, spoken(message)),
      finding.patch && meta("can be mended"),
    );
  }
  return linkRow(
    href,
    spoken(note?.title ?? ""),
    note?.freshness && verdictBadge(note.freshness),
    html("p", { class: "summary" }, cause(note?.freshness)),
  );
}
