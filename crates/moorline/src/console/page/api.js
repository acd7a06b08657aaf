// Talking to the server. The token lives in this tab alone, and travels in a header, never a cookie.

/** A request that the server refused. */
export class Refusal extends Error {
  /** @param {number} status @param {{message?: string, hint?: string}} body */
  constructor(status, body) {
    super([body.message ?? `The server answered ${status}`, body.hint].filter(Boolean).join(". "));
    this.status = status;
  }
}

/** @param {string} token @param {string} project */
export function signIn(token, project) {
  sessionStorage.setItem("token", token);
  sessionStorage.setItem("project", project);
}

export const signOut = () => sessionStorage.clear();
export const hasToken = () => sessionStorage.getItem("token") !== null;

/** @param {string} path Relative, so that a proxy may mount the server anywhere. @param {object=} body @returns {Promise<any>} */
export async function request(path, body) {
  const project = new URLSearchParams({ project: sessionStorage.getItem("project") ?? "" });
  const response = await fetch(`${path}?${project}`, {
    ...(body && { method: "POST", body: JSON.stringify(body) }),
    headers: {
      Authorization: `Bearer ${sessionStorage.getItem("token")}`,
      "Content-Type": "application/json",
    },
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Refusal(response.status, answer);
  return answer;
}

/** Calls a tool of the catalog. @param {string} tool @param {object} args */
export const call = (tool, args = {}) => request(`../v1/tools/${tool}`, args);

/** Trades the one-time ticket in the address, if there is one, for the session's token. */
export async function redeemTicket() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!ticket) return;
  history.replaceState(null, "", "#/search");
  const session = await request("session", { token: ticket }).catch(() => null);
  if (session) signIn(session.token, "");
}
