import { call, request } from "../api.js";
import { badge, box, facts, faint, html, moment, table } from "../dom.js";

/** @typedef {{link_id: string, remote_org?: string, domains: string[], expires_at?: string, budget?: number}} Terms */
/** @typedef {{at: string, by: string, action: string, asked?: string, returned?: string[], refused?: string}} AuditEvent */

/** @param {Terms} link @param {string} title @param {Node} state @param {Node=} more */
function linkCard(link, title, state, more = undefined) {
  const terms = facts([
    ["Link", html("code", {}, link.link_id)],
    ["Domains", link.domains.join(", ")],
    ["Ends", link.expires_at && moment(link.expires_at)],
    ["Reads a day", link.budget],
  ]);
  return box("card", box("row", html("h2", {}, title), state), terms, more);
}

/** @param {AuditEvent[]} events */
function audit(events) {
  const rows = events
    .toReversed()
    .map((event) => [
      faint(moment(event.at)),
      `${event.by}: ${event.action}`,
      event.asked,
      event.refused ? badge(event.refused, "bad") : faint(event.returned?.join(", ")),
    ]);
  return table(["When", "What", "Asked", "Returned"], rows);
}

export async function links() {
  /** @type {[{links: (Terms & {usable: boolean, reason?: string})[], provided_link_count: number}, {links: (Terms & {state: string, events: AuditEvent[]})[]}]} */
  const [read, provided] = await Promise.all([
    call("list_partner_links"),
    request("../v1/provided-links"),
  ]);
  const cards = [
    ...read.links.map((link) =>
      linkCard(
        link,
        `We read ${link.remote_org}`,
        badge(link.reason ?? "usable", link.usable ? "good" : "warn"),
      ),
    ),
    ...provided.links.map((link) => {
      const title = link.remote_org ? `${link.remote_org} reads us` : "An invitation";
      return linkCard(
        link,
        title,
        badge(link.state, link.state === "active" ? "good" : "warn"),
        audit(link.events),
      );
    }),
  ];
  const unseen = read.provided_link_count - provided.links.length;
  return [
    html("h1", {}, "Partner links"),
    cards.length || unseen > 0
      ? cards
      : box(
          "empty",
          "No links. ",
          html("code", {}, "moorline link invite"),
          " lets another organisation read a part of this memory.",
        ),
    unseen > 0 &&
      faint(`Links provided to others: ${unseen}. An admin sees them here, with their audit.`),
  ];
}
