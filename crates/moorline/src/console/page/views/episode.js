// One piece of an agent's work, as it was quoted from the transcript.

import { ask } from "../api.js";
import { box, code, faint, html, joined, meta } from "../dom.js";
import { eraseButton } from "../parts/dialog.js";
import { codeLink } from "../parts/evidence.js";
import { block } from "../parts/listing.js";
import { region } from "../parts/load.js";
import { markdown } from "../parts/markdown.js";
import { route } from "../place.js";
import { instant, shortened, spoken, word } from "../words.js";

/** @param {string} label @param {Child} content */
export const turn = (label, content, tone = "") =>
  box(`turn ${tone}`, html("h2", {}, label), box("stack", content));

/** @param {Place[]} places */
const linked = (places) =>
  joined(places.map(({ path, symbol }) => codeLink(symbol ? `${path}::${symbol}` : path)));

/** @param {string} label @param {string} what @param {string} id */
const eraser = (label, what, id) =>
  eraseButton(label, what, {
    check: () => ask("erase-episodes", { id, dry_run: true }),
    erase: () => ask("erase-episodes", { id }),
    after: () => location.replace(route("history")),
  });

/** @param {Episode} episode */
function render({
  id,
  session,
  client,
  started_at,
  asked,
  remarks = [],
  edits = [],
  fixes = [],
  failing,
  closing,
  last_words,
}) {
  const mended = fixes.map(({ command, error, ran = [], edited = [], passed_as }) =>
    turn("Failed, then passed", [
      block(`$ ${command}\n${error}`),
      edited.length > 0 && html("p", {}, "After editing ", linked(edited)),
      ran.length > 0 && html("p", {}, "After running ", joined(ran.map((it) => code(it)))),
      passed_as && html("p", {}, "As ", code(passed_as)),
    ]),
  );
  return html(
    "article",
    { class: "card sheet" },
    box(
      "sheet-head",
      html("h1", { class: "title" }, spoken(shortened(asked, 100))),
      meta(word(client), instant(started_at), `session ${session}`),
    ),
    turn("Asked", markdown(asked)),
    remarks.map((it) =>
      it.is_correction
        ? turn("Corrected", markdown(it.text), "warn")
        : turn("Told", markdown(it.text)),
    ),
    edits.length > 0 && turn("Edited", html("p", {}, linked(edits))),
    mended,
    failing && turn("Last seen failing", block(`$ ${failing.command}\n${failing.error}`), "bad"),
    closing && turn("Closed", markdown(closing)),
    last_words && turn("Last said", markdown(last_words)),
    box(
      "actions",
      eraser("Erase", "this piece of work", id),
      eraser("Erase the whole session", "all the work of this session", session),
      faint("The client's own transcript stays."),
    ),
  );
}

/** @type {View} */
export const episode = (parameters) =>
  region(() => ask("episode", { id: parameters.get("id") ?? "" }), render).node;
