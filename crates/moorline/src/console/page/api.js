// Talking to the server. The token lives in this tab alone, and travels in a header, never a cookie.

import { sentence } from "./words.js";

/** The first index of a large repository takes minutes. */
const PATIENCE_MS = 300_000;

/** A request that was refused, or got no answer. Its message is for a person. */
export class Failure extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {unknown} error @param {string[]} codes */
export const isFailure = (error, ...codes) =>
  error instanceof Failure && codes.includes(error.code);

/** @param {unknown} error */
export const explain = (error) =>
  error instanceof Failure ? error.message : `The page has failed (${error}). Reload it.`;

/** Hints that name tools and arguments are for agents. @param {number} status @param {any} body */
function refusal(status, { error = "unavailable", detail, message = detail, hint = "" }) {
  if (error === "destructive_gated") {
    const command = "`moorline config set mcp.allow_destructive true`";
    return new Failure(error, `Erasing is switched off where this is kept. ${command} allows it.`);
  }
  if (status === 429) return new Failure(error, "Too many requests. Wait a moment, and try again.");
  const said = sentence(message ?? `the server answered with status ${status}`);
  const advice = status !== 401 && /`moorline |server's log/.test(hint) ? ` ${hint}` : "";
  return new Failure(status === 401 ? "signed_out" : error, said + advice);
}

/**
 * @param {string} path Relative, so that a proxy may mount the server anywhere.
 * @param {unknown} body Without one it is a GET.
 * @returns {Promise<any>}
 */
export async function request(path, body = undefined) {
  const url = new URL(path, location.href);
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (name === "project" || name === "org") url.searchParams.set(name, value);
  }
  const token = sessionStorage.getItem("token");
  let response;
  let text;
  try {
    response = await fetch(url, {
      ...(body !== undefined && { method: "POST", body: JSON.stringify(body) }),
      headers: {
        "Content-Type": "application/json",
        ...(token && { Authorization: `Bearer ${token}` }),
      },
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    text = await response.text();
  } catch {
    throw new Failure("away", "The server does not answer. Check that it is still running.");
  }
  const answer = parsed(text);
  if (response.ok && answer !== undefined) return answer;
  const failure = response.ok
    ? new Failure("unavailable", "The answer is not Moorline's. A proxy may be in the way.")
    : refusal(response.status, answer ?? {});
  if (failure.code === "signed_out" && token && path.match(/^(api|\.\.\/v1\/(?!sign-on))/)) {
    dispatchEvent(new CustomEvent("signed-out", { detail: failure.message }));
  }
  throw failure;
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Calls a tool of the catalog. @param {string} tool @param {object} args */
export const call = (tool, args = {}) => request(`../v1/tools/${tool}`, args);

/** Calls one of the console's own routes. @param {string} name @param {object} args */
export const ask = (name, args = {}) => request(`api/${name}`, args);

/** @returns {Promise<Project[]>} */
export const listProjects = () => request("../v1/projects/list", null);

/**
 * Calls a tool on a note, unless the note is no longer as the stamps say.
 * @param {string} id @param {Stamps} stamps @param {string} tool @param {object} args
 * @returns {Promise<{item: Item, action: string, stamps?: Stamps, warnings?: string[]}>}
 */
export const change = (id, stamps, tool, args = {}) => ask("change", { id, stamps, tool, args });
