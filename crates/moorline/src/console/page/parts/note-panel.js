// One note, whole: its statement, the evidence, and what can be done about it.

import { ask, call, explain, isFailure } from "../api.js";
import { box, code, empty, facts, fill, html, joined, link, meta, notice } from "../dom.js";
import { route } from "../place.js";
import { mayWrite } from "../session.js";
import { sentence, spoken, when } from "../words.js";
import { button } from "./button.js";
import { draftKey, readDraft } from "./drafts.js";
import { editor } from "./editor.js";
import { anchorCard, disagreements, wordsInDoubt } from "./evidence.js";
import { standing, writer } from "./items.js";
import { caveats, region } from "./load.js";
import { markdown } from "./markdown.js";
import { mark } from "./marks.js";
import { goBack, noteActions } from "./note-actions.js";
import { versions } from "./versions.js";

/** @typedef {Shown & {states?: Version[], degraded?: string[]}} Loaded */

const ORDER = ["contradicted", "suspect", "incidental", undefined];

/**
 * @param {string} id
 * @param {{isBrief?: boolean, changed?: () => unknown, refused?: () => unknown}} options A brief one
 *   is for the queue: it has no history, and only the actions that settle a note.
 */
export function notePanel(id, { isBrief = false, changed, refused } = {}) {
  const banner = box("banner");
  /** @type {Loaded | null | undefined} */
  let current;
  /** The field to begin in, once the editor has been asked for. @type {string | undefined} */
  let editing;
  let isActing = false;

  /** @returns {Promise<Loaded | null>} */
  async function load() {
    try {
      // The history comes second, so that it is never older than the stamps that guard a way back.
      const shown = await ask("note", { id });
      return {
        ...shown,
        states: isBrief ? undefined : (await call("note_history", { note_id: id })).versions,
      };
    } catch (error) {
      if (isFailure(error, "not_found")) return null;
      throw error;
    }
  }

  /** @param {unknown} error */
  async function overtaken(error) {
    await loader.reload();
    const what = isFailure(error, "not_found") ? "The note has been erased." : explain(error);
    fill(
      banner,
      notice(
        "bad",
        box("", "Nothing was changed. ", spoken(what), current && " This is how it stands now."),
      ),
    );
    banner.scrollIntoView({ block: "nearest" });
    refused?.();
  }

  async function settled() {
    editing = undefined;
    fill(banner);
    await changed?.();
    if (node.isConnected) await loader.reload();
  }

  /** @type {import("./note-actions.js").Attempt} */
  async function attempt(work) {
    if (isActing) return;
    isActing = true;
    try {
      await work();
      await settled();
    } catch (error) {
      if (!isFailure(error, "conflict", "not_found") || !node.isConnected) throw error;
      await overtaken(error);
    } finally {
      isActing = false;
    }
  }

  /** @param {string=} field */
  function edit(field) {
    editing = field;
    fill(banner);
    fill(body, draw());
    if (!field) node.closest("main")?.focus({ preventScroll: true });
  }

  /** A draft outlives its note, and can then become a new one. */
  function drawEditor() {
    const isActive = current?.item.note_status === "active";
    if (!mayWrite() || !(readDraft(draftKey(id)) || (editing && isActive))) return null;
    const shown = (isActive && current) || undefined;
    const saved = (/** @type {string} */ made) =>
      shown ? settled() : location.assign(route("note", { id: made }));
    return editor({
      id,
      shown,
      focus: editing,
      evidence: shown && evidence(shown.item),
      saved,
      closed: () => edit(),
      overtaken: shown && overtaken,
    });
  }

  /** @returns {Child} */
  function draw() {
    const form = drawEditor();
    if (!current) return [empty("There is no such note", "It may have been erased."), form];
    const shown = current;
    const { item, states } = shown;
    const mayAct = mayWrite() && !form;
    const doubts = item.note_status === "active" ? wordsInDoubt(item.freshness) : [];
    const title = mark(
      html(isBrief ? "h2" : "h1", { class: "title" }, spoken(item.title)),
      doubts,
      "doubt",
    );
    const way = (/** @type {number} */ version) => attempt(() => goBack(shown, version));
    return [
      html(
        "article",
        { class: "card sheet" },
        box("sheet-head", box("title-line", title, standing(item)), byline(shown, isBrief)),
        caveats(shown),
        fate(item),
        form || [
          mark(markdown(item.content ?? ""), doubts, "doubt"),
          evidence(item),
          !isBrief && sources(item),
        ],
        mayAct && noteActions(shown, { attempt, edit, isBrief }),
      ),
      states && versions(states, mayAct && item.note_status === "active" && way),
    ];
  }

  const body = box("stack");
  const loader = region(load, (loaded) => {
    current = loaded;
    return fill(body, draw());
  });
  const node = box("panel", banner, loader.node);
  const reload = () => {
    fill(banner);
    return loader.reload();
  };
  return {
    node,
    reload,
    /** What is being read is never swapped; the user is told. @param {Stamps=} stamps Today's, if it is still stale. */
    compareWith(stamps) {
      if (
        !current ||
        isActing ||
        banner.hasChildNodes() ||
        node.querySelector("[aria-busy=true], .busy")
      )
        return;
      const wasStale = current.item.note_status === "active" && current.item.freshness?.severity;
      if (stamps ? JSON.stringify(stamps) === JSON.stringify(current.stamps) : !wasStale) return;
      const text = "This note or its code has changed since it was shown.";
      fill(banner, notice("warn", box("", text), button("Show it as it is now", reload)));
    },
  };
}

/** @param {Loaded} loaded @param {boolean} isBrief */
function byline({ item, states }, isBrief) {
  const editor = states?.find((it) => it.version === item.version)?.author;
  return meta(
    item.note_kind,
    item.pinned && "pinned",
    item.scope === "global" && "global",
    html("span", {}, `written by ${writer(item)} `, when(item.created_at ?? item.updated_at)),
    item.version !== 1 && `version ${item.version}${editor ? ` by ${editor}` : ""}`,
    item.tags?.map((tag) => link(route("notes", { tag }), `#${tag}`)),
    isBrief && link(route("note", { id: item.item_id }), "History and more"),
  );
}

/** @param {Item} item */
function fate({ note_status, superseded_by, deprecation_reason: reason, earlier_form }) {
  const successor = superseded_by && [
    " It was replaced by ",
    link(route("note", { id: superseded_by.note_id }), "a newer note"),
    ".",
  ];
  return [
    note_status !== "active" &&
      notice(
        "",
        box("", "Agents no longer find this note.", successor, reason && ` ${sentence(reason)}`),
      ),
    earlier_form && notice("", `This is its earlier form: it was ${earlier_form}.`),
  ];
}

/** @param {Item} item */
function evidence({ freshness }) {
  if (!freshness)
    return html(
      "p",
      { class: "faint" },
      "It is moored to no code, so no change can show it to be wrong.",
    );
  const anchors = (freshness.anchors ?? []).toSorted(
    (a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity),
  );
  return box(
    "evidence",
    disagreements("note", freshness.conflicts),
    anchors.map(anchorCard),
    freshness.branch &&
      html("p", { class: "faint" }, "It was written on the branch ", code(freshness.branch), "."),
  );
}

/** @param {Item} item */
function sources({ item_id, origin, source_refs = [], relations = [] }) {
  const end = (/** @type {string} */ uri) => {
    const id = uri.match(/^note:\/\/(.+)/)?.[1];
    return id
      ? id === item_id
        ? "this note"
        : link(route("note", { id }), "another note")
      : code(uri);
  };
  return facts([
    ["Shared as", origin && code(origin)],
    ["Rests on", joined(source_refs.map((it) => code(it)))],
    ["Links", relations.map((it) => box("", end(it.source), ` ${it.type} `, end(it.target)))],
    ["Id", code(item_id)],
  ]);
}
