// A task, with its parts.

import { call } from "../api.js";
import { badge, box, html, meta, section } from "../dom.js";
import { button } from "../parts/button.js";
import { agree } from "../parts/dialog.js";
import { linkRow, list } from "../parts/list.js";
import { region } from "../parts/load.js";
import { markdown } from "../parts/markdown.js";
import { toast } from "../parts/toasts.js";
import { route } from "../place.js";
import { mayWrite } from "../session.js";
import { gist, quoted, spoken, when, word } from "../words.js";

/** @type {Record<string, string>} */
const TONES = { completed: "good", failed: "bad", blocked: "warn" };

/** @param {Task} task */
const stateOf = ({ state }) => badge(word(state), TONES[state]);

/** @param {Task} task */
const byline = ({ created_by, owner_agent, created_at }) =>
  meta(`made by ${created_by}`, owner_agent && `taken by ${owner_agent}`, when(created_at));

/** @param {Task} task */
export const taskRow = (task) =>
  linkRow(
    route("task", { id: task.id }),
    spoken(task.title),
    stateOf(task),
    task.description && html("p", { class: "summary" }, gist(task.description)),
    byline(task),
  );

/** @param {{task: Task}} answer */
function render({ task }) {
  const remove = async () => {
    const consequence =
      "It leaves every list and answer, and this cannot be undone. Exports still hold it.";
    if (!(await agree(`Delete ${quoted(task.title)}?`, consequence, "Delete"))) return;
    await call("task_delete", { task_id: task.id });
    toast("good", `Deleted ${quoted(task.title)}`);
    location.replace(route("history", { of: "tasks" }));
  };
  const load = async (/** @type {string=} */ cursor) => {
    const { tasks, next_cursor } = await call("task_list", { parent_task_id: task.id, cursor });
    return { items: tasks, next: next_cursor };
  };
  const none = () => html("p", { class: "faint padded" }, "It has none.");
  return [
    html(
      "article",
      { class: "card sheet" },
      box(
        "sheet-head",
        box("title-line", html("h1", { class: "title" }, spoken(task.title)), stateOf(task)),
        byline(task),
      ),
      task.description && markdown(task.description),
      mayWrite() && box("actions", button("Delete", remove, { look: "danger" })),
    ),
    section("Parts", list({ noun: ["task"], load, row: taskRow, empty: none }).node),
  ];
}

/** @type {View} */
export const task = (parameters) =>
  region(() => call("task_get", { task_id: parameters.get("id") }), render).node;
