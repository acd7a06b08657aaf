// What agents did: their sessions, tasks and conversations.

import { ask, call } from "../api.js";
import { badge, box, code, empty, heading, html, meta } from "../dom.js";
import { choice, filters, given, searchField, tabs } from "../parts/filters.js";
import { linkRow, list } from "../parts/list.js";
import { caveats } from "../parts/load.js";
import { route } from "../place.js";
import { hasTree } from "../session.js";
import { capital, counted, gist, shortened, spoken, when, word } from "../words.js";
import { taskRow } from "./task.js";

const PAGE = 30;
const STATES = ["pending", "in_progress", "blocked", "completed", "failed", "cancelled"];

/** @param {Episode} episode */
function episodeRow({ id, asked, client, started_at, remarks = [], edits = [], closing }) {
  return linkRow(
    route("episode", { id }),
    spoken(shortened(asked, 160)),
    remarks.some((it) => it.is_correction) && badge("corrected", "warn"),
    closing && html("p", { class: "summary" }, gist(shortened(closing, 240))),
    meta(word(client), edits.length > 0 && counted(edits.length, "edit"), when(started_at)),
  );
}

function sessions() {
  const load = async (/** @type {number=} */ skip) => {
    const { episodes, next } = await ask("episodes", { words: given("q"), skip, limit: PAGE });
    return { items: episodes, next };
  };
  const nothing = () =>
    given("q")
      ? empty("Nothing found")
      : empty(
          "No sessions yet",
          code("moorline episodes take"),
          " reads past ones, and ",
          code("moorline setup --capture"),
          " keeps new ones.",
        );
  const found = list({
    noun: ["piece of work", "pieces of work"],
    load,
    row: episodeRow,
    empty: nothing,
  });
  return [filters(found.restart, searchField("What the work was about")), box("card", found.node)];
}

function tasks() {
  const load = async (/** @type {string=} */ cursor) => {
    const state = given("state");
    const answer = await call("task_list", { state: state && [state], limit: PAGE, cursor });
    return { items: answer.tasks, next: answer.next_cursor, notices: caveats(answer) };
  };
  const found = list({
    noun: ["task"],
    load,
    row: taskRow,
    empty: () => empty("No tasks", "Agents make them to divide their work."),
  });
  const states = {
    "": "Any state",
    ...Object.fromEntries(STATES.map((it) => [it, capital(word(it))])),
  };
  return [filters(found.restart, choice("State", "state", states)), box("card", found.node)];
}

function conversations() {
  const load = async (/** @type {string=} */ cursor) => {
    const answer = await call("chatlog_list_conversations", { limit: PAGE, cursor });
    return { items: answer.conversations, next: answer.next_cursor, notices: caveats(answer) };
  };
  /** @param {{conversation_id: string, first_turn_id: string, opening: string, turns: number, last_at: string}} it */
  const row = (it) =>
    linkRow(
      route("conversation", { id: it.conversation_id, turn: it.first_turn_id }),
      it.opening || it.conversation_id,
      null,
      meta(counted(it.turns, "turn"), when(it.last_at)),
    );
  return box(
    "card",
    list({
      noun: ["conversation"],
      load,
      row,
      empty: () => empty("No conversations", "They come from an agent's chat log, or an import."),
    }).node,
  );
}

/** @type {View} */
export function history(parameters) {
  // Sessions never leave the machine that had them.
  const parts = Object.entries({ ...(hasTree() && { sessions }), tasks, conversations });
  const [shown, view] = parts.find(([name]) => name === parameters.get("of")) ?? parts[0] ?? [];
  return [
    heading("History"),
    tabs(
      "History",
      parts.map(([of]) => [capital(of), route("history", { of }), of === shown]),
    ),
    view?.(),
  ];
}
