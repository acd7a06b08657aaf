// Getting a token, by a ticket, a provider or a paste, and what its holder may do.

import { Failure, request } from "./api.js";

/** Who is looking at which project. It is filled before any view is shown. */
export const here = /** @type {About} */ ({});

export const hasToken = () => sessionStorage.getItem("token") !== null;
export const signOut = () => sessionStorage.clear();

/** Whether this is `moorline console`, and not a team's server. */
export const isLocal = () => sessionStorage.getItem("local") !== null;
export const hasTree = () => Boolean(here.root);
export const mayWrite = () => (here.team?.role ?? here.role) !== "viewer";
export const mayErase = () => (here.team?.role ?? here.role) === "admin";

/** Takes the quotes and spaces that a paste brings along. @param {string} pasted */
export function keepToken(pasted) {
  const token = pasted.replace(/^[\s"'`“”‘’]*(Bearer\s+)?|[\s"'`“”‘’]+$/gi, "");
  if (!/^[!-~]+$/.test(token)) {
    throw new Failure("invalid_args", "That is not a token: one has no spaces or accents.");
  }
  sessionStorage.setItem("token", token);
}

/** Trades the one-time ticket in the address, if there is one, for the session's token. */
export async function redeemTicket() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!ticket) return;
  history.replaceState(null, "", "#/overview");
  try {
    keepToken((await request("session", { token: ticket })).token);
    sessionStorage.setItem("local", "");
  } catch (error) {
    if (hasToken()) return;
    if (error instanceof Failure && error.code === "away") throw error;
    throw new Failure("signed_out", "This address has been used already.");
  }
}

/** @param {Uint8Array} bytes */
const urlSafe = (bytes) =>
  btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

const random = () => urlSafe(crypto.getRandomValues(new Uint8Array(32)));

/** Goes to the provider, with PKCE. @param {{endpoint: string, parameters: Record<string, string>}} provider */
export async function beginSignOn({ endpoint, parameters }) {
  if (!isSecureContext) throw new Failure("unavailable", "Single sign-on needs an https address.");
  const [state, verifier] = [random(), random()];
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier));
  const url = new URL(endpoint);
  const query = {
    ...parameters,
    response_type: "code",
    state,
    code_challenge: urlSafe(new Uint8Array(digest)),
    code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const back = location.search + location.hash;
  sessionStorage.setItem("sign-on", JSON.stringify({ state, verifier, back }));
  location.assign(url);
}

/** Redeems the code that the provider has sent back, if it has. */
export async function finishSignOn() {
  const { code, state, error, error_description } = Object.fromEntries(
    new URLSearchParams(location.search),
  );
  if (!code && !error) return;
  const begun = JSON.parse(sessionStorage.getItem("sign-on") ?? "null");
  sessionStorage.removeItem("sign-on");
  history.replaceState(null, "", location.pathname + (begun?.back ?? ""));
  if (!begun || begun.state !== state) {
    throw new Failure("signed_out", "This sign-in was not begun in this tab. Sign in again.");
  }
  if (error) {
    throw new Failure("signed_out", `Your provider refused: ${error_description ?? error}`);
  }
  keepToken((await request("../v1/sign-on/token", { code, verifier: begun.verifier })).token);
}
