// The one editor. It sends only the fields that were changed, keeps a draft from the first key,
// and shows both texts where someone else has changed the same field.

import { call, change, explain, isFailure } from "../api.js";
import { box, faint, fill, html, notice } from "../dom.js";
import { capital, KINDS, quoted, spoken } from "../words.js";
import { button } from "./button.js";
import { agree } from "./dialog.js";
import { draftKey, dropDraft, keepDraft, readDraft } from "./drafts.js";
import { markdown } from "./markdown.js";
import { compare, differences } from "./marks.js";
import { anchorPicker, tagPicker } from "./pickers.js";
import { toast, warn } from "./toasts.js";
import { noteDone } from "./undo.js";

/** @typedef {import("./drafts.js").Fields} Fields */

/** @type {Record<keyof Fields, string>} */
const LABELS = { title: "Title", content: "Text", kind: "Kind", tags: "Tags", anchors: "Anchors" };
const NAMES = /** @type {(keyof Fields)[]} */ (Object.keys(LABELS));

/** As the browser's fields hold them, so that one which is untouched compares equal. @param {Item=} item @returns {Fields} */
const fieldsOf = (item) => ({
  title: item?.title.replace(/[\r\n]/g, "") ?? "",
  content: item?.content?.replace(/\r\n?/g, "\n") ?? "",
  kind: item?.note_kind ?? "decision",
  tags: item?.tags ?? [],
  anchors: (item?.freshness?.anchors ?? []).map(({ ref, moved_to, state }) => ({
    label: moved_to ?? ref,
    isGone: state === "missing",
  })),
});

/** @param {Fields} fields @param {keyof Fields} name */
function written(fields, name) {
  if (name === "anchors") return fields.anchors.map((it) => it.label).join("\n");
  return name === "tags" ? fields.tags.join("\n") : fields[name];
}

/** @param {Fields} one @param {Fields} other */
const differing = (one, other) =>
  NAMES.filter((name) => written(one, name) !== written(other, name));

/** @param {Fields} fields @param {(keyof Fields)[]} names */
const pick = (fields, names) => Object.fromEntries(names.map((name) => [name, fields[name]]));

/** @param {Fields} theirs @param {Fields} mine @param {(keyof Fields)[]} names */
const bothTexts = (theirs, mine, names) =>
  names.map((name) => {
    const runs = compare(written(theirs, name), written(mine, name));
    const side = (/** @type {string} */ whose, /** @type {string} */ without) =>
      box(
        "",
        faint(`${whose} ${LABELS[name].toLowerCase()}`),
        box("exact", differences(runs, without)),
      );
    return box("both", side("Their", "+"), side("Your", "-"));
  });

/**
 * @param {object} editing
 * @param {string} editing.id Whose draft it is: a note's id, or `new`.
 * @param {Shown=} editing.shown The note as it stands. Without it, saving makes a new one.
 * @param {Partial<Fields>=} editing.preset What a new note begins with.
 * @param {string=} editing.focus The id of the field to begin in.
 * @param {Child=} editing.evidence Stands below the fields.
 * @param {(id: string) => unknown} editing.saved
 * @param {() => unknown} editing.closed
 * @param {(error: unknown) => unknown=} editing.overtaken The note or its code has changed meanwhile.
 */
export function editor({ id, shown, preset, focus, evidence, saved, closed, overtaken }) {
  const key = draftKey(id);
  const [draft, today] = [readDraft(key), { ...fieldsOf(shown?.item), ...preset }];
  const mine = draft ? (shown ? differing(draft.base, draft.fields) : NAMES) : [];
  /** @type {Fields} */
  const fields = { ...today, ...(draft && pick(draft.fields, mine)) };
  const isNew = (/** @type {{label: string}} */ { label }) =>
    fields.anchors.every((it) => it.label !== label);
  fields.anchors = [...fields.anchors, ...(preset?.anchors ?? []).filter(isNew)];
  const theirs = draft && shown ? differing(draft.base, today) : [];
  const clashes = differing(today, fields).filter((name) => theirs.includes(name));
  // The old base stays with the draft, so that a reload shows the conflict again.
  const base = draft && clashes.length ? { ...today, ...pick(draft.base, clashes) } : today;
  const [problem, state, conflict, preview] = [box(""), faint(), box(""), box("preview")];

  function changed() {
    const isDirty = differing(today, fields).length > 0;
    if (!isDirty) dropDraft(key);
    const isKept = isDirty && keepDraft(key, { base, fields });
    state.textContent = isDirty
      ? isKept
        ? "Draft kept in this browser"
        : "Draft kept until this tab closes"
      : "";
    fill(conflict, bothTexts(today, fields, clashes));
  }

  async function store() {
    const names = shown ? differing(today, fields) : NAMES;
    const args = pick(fields, names);
    if (args.anchors)
      args.anchors = fields.anchors.filter((it) => !it.isGone).map((it) => it.spelling ?? it.label);
    if (!shown) {
      const result = await call("remember_note", { ...args, provenance: "human-explicit" });
      toast("good", `Saved ${quoted(result.item.title)}`);
      warn(result.warnings);
      return result;
    }
    const { item, stamps } = shown;
    const vouches = names.includes("content") || names.includes("anchors");
    const result = await change(id, vouches ? stamps : { note: stamps.note }, "update_note", {
      ...args,
      if_version: item.version,
    });
    noteDone("Saved", result, "restore_note", { version: item.version });
    return result;
  }

  async function save() {
    tags.add();
    const blank = [title, text].find((it) => !it.value.trim());
    if (blank) {
      blank.focus();
      return fill(
        problem,
        notice("bad", `A note needs ${blank === title ? "a title" : "some text"}.`),
      );
    }
    if (shown && !differing(today, fields).length) return closed();
    fill(problem);
    // What is typed while the request is under way would not be in it.
    inputs.disabled = true;
    try {
      const { item, unmoored = [] } = await store();
      dropDraft(key);
      warn(
        unmoored.map(
          (/** @type {{name: string, reason: string}} */ it) =>
            `The note is not moored to \`${it.name}\`, which is ${it.reason}.`,
        ),
      );
      if (form.isConnected) await saved(item.item_id);
    } catch (error) {
      if (!form.isConnected) throw error;
      if (overtaken && isFailure(error, "conflict", "not_found")) return overtaken(error);
      fill(
        problem,
        notice("bad", box("", "Not saved. ", spoken(explain(error)), " Your draft is kept.")),
      );
    } finally {
      inputs.disabled = false;
    }
  }

  async function discard() {
    const isDirty = differing(today, fields).length > 0;
    if (isDirty && !(await agree("Discard your draft?", "What you wrote here is lost.", "Discard")))
      return;
    dropDraft(key);
    await closed();
  }

  /** @param {"title" | "content" | "kind"} name */
  const bound = (name) => ({
    id: name,
    input: (/** @type {{target: HTMLInputElement}} */ { target }) => {
      fields[name] = target.value;
      changed();
    },
  });
  const title = html("input", {
    ...bound("title"),
    value: fields.title,
    maxlength: 500,
    autocomplete: "off",
  });
  const text = html("textarea", { ...bound("content"), rows: 6 }, fields.content);
  const kinds = KINDS.map((value) =>
    html("option", { value, selected: value === fields.kind }, capital(value)),
  );
  const [tags, anchors] = [tagPicker(fields, changed), anchorPicker(fields, changed)];
  const flip = () => {
    [text.hidden, preview.hidden] = [preview.hidden, text.hidden];
    toggle.textContent = text.hidden ? "Write" : "Preview";
    fill(preview, text.hidden && markdown(fields.content));
  };
  const toggle = html("button", { type: "button", class: "plain", click: flip }, "Preview");
  preview.hidden = true;

  /** @param {keyof Fields} name @param {Child} control @param {Child} beside */
  const field = (name, control, beside = null) =>
    box(
      `field ${name}-field`,
      box("field-head", html("label", { for: name }, LABELS[name]), beside),
      control,
    );
  const inputs = html(
    "fieldset",
    {},
    field("title", title),
    field("content", [text, preview], toggle),
    field("kind", html("select", bound("kind"), kinds)),
    field("tags", tags.node),
    field("anchors", anchors.node, faint(adviceOnAnchors(shown?.item))),
  );
  const label = clashes.length
    ? "Save mine over theirs"
    : shown || id === "new"
      ? "Save"
      : "Save as a new note";
  const submit = button(label, save, { look: "primary", vouches: clashes.length > 0 });
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) submit.click();
  };
  const form = html(
    "div",
    { class: "editor", role: "form", "aria-label": "The note", keydown },
    clashes.length > 0 && [
      notice(
        "warn",
        "Someone else changed this note while you were editing it. Take what you want of theirs into your draft, then save.",
      ),
      conflict,
    ],
    inputs,
    evidence,
    box(
      "actions",
      problem,
      submit,
      button(clashes.length ? "Keep theirs" : "Cancel", discard),
      state,
    ),
  );
  changed();
  if (focus) queueMicrotask(() => document.getElementById(focus)?.focus());
  return form;
}

/** @param {Item=} item */
function adviceOnAnchors(item) {
  if (!item) return "Without any, the note is moored to the code that its text names.";
  return (
    item.freshness?.severity &&
    "New text or anchors vouch for today's code. A new title or tag does not."
  );
}
