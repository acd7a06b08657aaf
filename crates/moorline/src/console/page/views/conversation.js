// A conversation of the chat log, turn by turn.

import { call } from "../api.js";
import { box, faint, heading, html } from "../dom.js";
import { eraseButton, rehearse } from "../parts/dialog.js";
import { excerpt } from "../parts/excerpt.js";
import { list } from "../parts/list.js";
import { markdown } from "../parts/markdown.js";
import { route } from "../place.js";
import { mayErase } from "../session.js";
import { capital, instant } from "../words.js";

/** @typedef {{id: string, role: string, speaker?: string, content: string, created_at: string, truncated?: boolean}} Turn */

const PAGE = 50;

/** @param {Turn} turn */
function row({ id, role, speaker, content, created_at, truncated }) {
  const whole = async () => (await call("chatlog_get", { id, context: 0 })).turn.content;
  return box(
    "row",
    box("row-head", html("strong", {}, speaker ?? capital(role)), faint(instant(created_at))),
    excerpt(content, truncated && whole, markdown),
  );
}

/** @type {View} */
export function conversation(parameters) {
  const { id: conversation_id, turn: first } = Object.fromEntries(parameters);
  const load = async (/** @type {string=} */ last) => {
    /** @type {{turn: Turn, after: Turn[]}} */
    const { turn, after } = await call("chatlog_get", { id: last ?? first, context: PAGE });
    return {
      items: last ? after : [turn, ...after],
      next: after.length === PAGE && after.at(-1)?.id,
    };
  };
  const erase = eraseButton("Erase", "this conversation", {
    check: () => rehearse("chatlog_delete", { conversation_id }),
    erase: () => call("chatlog_delete", { conversation_id }),
    after: () => location.replace(route("history", { of: "conversations" })),
  });
  return [
    heading("Conversation", mayErase() && erase),
    box("card", list({ noun: ["turn"], load, row, empty: () => null }).node),
  ];
}
