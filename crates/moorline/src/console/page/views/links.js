// The links by which this organisation reads others, and others read it, with their audit.

import { call, isFailure, request } from "../api.js";
import {
  badge,
  box,
  code,
  empty,
  facts,
  faint,
  heading,
  html,
  link,
  notice,
  section,
} from "../dom.js";
import { list } from "../parts/list.js";
import { caveats, region } from "../parts/load.js";
import { route } from "../place.js";
import { counted, instant, quoted, shortened, word } from "../words.js";

/** @typedef {{link_id: string, remote_org?: string, state: string, domains: string[], tags?: string[], expires_at?: string, budget?: number, reason?: string}} Link */
/** @typedef {{at: string, by: string, action: string, asked?: string, returned?: string[], refused?: string}} AuditEvent */

const PAGE = 50;
/** @type {Record<string, string>} */
const DEEDS = {
  search: "searched for",
  content: "read in full",
  invite: "offered",
  amend: "changed the terms to",
  redeem: "took up the invitation",
  accept: "accepted the terms",
  suspend: "suspended the link",
  resume: "resumed the link",
  revoke: "ended the link",
};

/** @param {number} events */
const provided = (events) => request(`../v1/provided-links?events=${events}`);

/** @param {Link} link @param {boolean} areKnown Only an admin is told the limits. */
const terms = ({ link_id, domains, tags, expires_at, budget }, areKnown) =>
  box(
    "padded",
    facts([
      ["Shares", domains.join(", ")],
      ["Only with the tags", tags?.join(", ")],
      ["Ends", areKnown && (expires_at ? instant(expires_at) : "never")],
      ["Reads a day", areKnown && (budget ?? "no limit")],
      ["Id", code(link_id)],
    ]),
  );

/** What an id of the audit stands for today. @param {string} id @param {string[]} domains @returns {Promise<Child>} */
async function named(id, domains) {
  const absent = (/** @type {unknown} */ error) => {
    if (!isFailure(error, "not_found", "invalid_args")) throw error;
  };
  for (const domain of domains) {
    const namespace = domain.replace(/^namespace:/, "");
    const own = id.replace(`namespace:${namespace}/`, "");
    const entry = await call("memory_get", { namespace, id: own }).catch(absent);
    if (entry) return [shortened(entry.text, 120), faint(` in ${namespace}`)];
  }
  const found = await call("hydrate", { item_id: id }).catch(absent);
  return found
    ? link(route("note", { id }), found.item.title)
    : [code(id), faint(" is no longer kept")];
}

/** @param {Link} link @param {AuditEvent} event */
function eventRow({ remote_org, domains }, { at, by, action, asked, returned = [], refused }) {
  const deed = DEEDS[action] ?? word(action);
  const results = html("details", {}, html("summary", {}, counted(returned.length, "result")));
  const name = () => Promise.all(returned.map((id) => named(id, domains)));
  const show = () =>
    results.append(
      region(name, (names) =>
        html(
          "ul",
          {},
          names.map((it) => html("li", {}, it)),
        ),
      ).node,
    );
  results.addEventListener("toggle", show, { once: true });
  const who = by === "reader" ? (remote_org ?? "The reader") : "We";
  const subject =
    asked &&
    action !== "content" &&
    (action === "search"
      ? ` ${quoted(asked)}`
      : faint(` ${asked.replace(/\b(namespace|project|tag):/g, "the $1 ")}`));
  return box(
    "row",
    box(
      "row-head",
      html("span", {}, html("strong", {}, who), ` ${deed}`, subject),
      faint(instant(at)),
    ),
    refused && box("", badge(`refused: ${word(refused)}`, "bad")),
    returned.length > 0 && results,
  );
}

/** @param {Link} own */
function audit(own) {
  // Events are only added, so each page is told from the last by its oldest.
  const load = async (/** @type {{count: number, oldest: string}=} */ had) => {
    const count = (had?.count ?? 0) + PAGE;
    const { links } = await provided(count);
    const today = links.find((/** @type {Link} */ it) => it.link_id === own.link_id);
    const events = /** @type {AuditEvent[]} */ (today?.events ?? []).toReversed();
    const start = events.findLastIndex((it) => JSON.stringify(it) === had?.oldest) + 1;
    const items = had && !start ? [] : events.slice(start);
    return {
      items,
      next: today?.has_earlier_events && {
        count,
        oldest: items.length ? JSON.stringify(items.at(-1)) : had?.oldest,
      },
    };
  };
  return list({
    noun: ["event"],
    name: own.link_id,
    load,
    row: (event) => eventRow(own, event),
    empty: () => null,
  }).node;
}

/** @param {Link} link */
const stateOf = ({ state, reason }) =>
  badge(word(reason ?? state), state === "active" && !reason ? "good" : "warn");

/** @param {[{links: Link[], provided_link_count: number, degraded?: string[]}, {links: Link[], read: Link[]}]} answers */
function render([ours, admin]) {
  const unseen = ours.provided_link_count - admin.links.length;
  const cards = [
    ...ours.links.map((it) => {
      const whole = admin.read.find((other) => other.link_id === it.link_id);
      return section(`We read ${it.remote_org}`, terms(whole ?? it, Boolean(whole)), stateOf(it));
    }),
    ...admin.links.map((it) =>
      section(
        it.remote_org ? `${it.remote_org} reads us` : "An invitation",
        [terms(it, true), audit(it)],
        stateOf(it),
      ),
    ),
  ];
  const none = empty(
    "No links",
    code("moorline link invite"),
    " lets another organisation read a part of this memory.",
  );
  return [
    caveats(ours),
    cards.length || unseen > 0 ? cards : box("card", none),
    unseen > 0 &&
      notice(
        "",
        `Others read this memory through ${counted(unseen, "link")}. An admin sees the terms and the audit in the server's console.`,
      ),
  ];
}

/** @type {View} */
export const links = () => [
  heading("Partner links"),
  region(() => Promise.all([call("list_partner_links"), provided(0)]), render).node,
];
