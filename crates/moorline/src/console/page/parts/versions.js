// A note's history: who changed what, and the way back to an earlier version.

import { badge, box, facts, faint, html, section } from "../dom.js";
import { capital, when, word } from "../words.js";
import { button } from "./button.js";
import { list, slice } from "./list.js";
import { compare, differences } from "./marks.js";

/** @type {[string, (state: Version) => string][]} */
const FIELDS = [
  ["Title", (it) => it.title],
  ["Text", (it) => it.content ?? ""],
  ["Kind", (it) => it.kind],
  ["Tags", (it) => it.tags?.join(", ") ?? ""],
  ["Anchors", (it) => it.anchors?.join("\n") ?? ""],
];

/** @param {Version} state @param {Version=} before @returns {[string, Child][]} */
const changes = (state, before) =>
  FIELDS.map(([name, read]) => {
    const [old, next] = [before && read(before), read(state)];
    if (old === undefined) return [name, next && box("exact", next)];
    return [name, old !== next && box("exact", differences(compare(old, next)))];
  });

/** @param {Version[]} states Oldest first. @param {((version: number) => unknown) | false} goBack */
export function versions(states, goBack) {
  const latest = states.at(-1)?.version;
  // The text is sent only with the state that brought it.
  const whole = states.map((it) => ({
    ...it,
    content: states.find((other) => other.version === it.version)?.content,
  }));
  const steps = whole.map((state, at) => ({ state, before: whole[at - 1] })).reverse();
  /** @param {{state: Version, before?: Version}} step */
  const row = ({ state, before }) => {
    const { action, version, author, at, reason } = state;
    const isNew = version !== before?.version;
    return box(
      "row",
      box(
        "row-head",
        html(
          "span",
          {},
          html("strong", {}, capital(word(action))),
          author && ` by ${author}`,
          " ",
          faint(when(at)),
        ),
        isNew &&
          goBack &&
          version !== latest &&
          button(`Go back to version ${version}`, () => goBack(version), {
            look: "plain",
            vouches: true,
          }),
        isNew && badge(`version ${version}`),
      ),
      facts([...changes(state, before), ["Reason", reason]]),
    );
  };
  const load = (/** @type {number=} */ start) => slice(steps, start, 10);
  return section("History", list({ noun: ["change"], load, row, empty: () => null }).node);
}
