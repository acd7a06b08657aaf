import { signIn } from "../api.js";
import { faint, fields, html, refresh } from "../dom.js";

/** @param {string} refusal Why the last token was refused, if it was. */
export function signInForm(refusal) {
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const { token = "", project = "" } = fields(form);
    signIn(token.trim(), project.trim());
    refresh();
  };
  const form = html(
    "form",
    { class: "card narrow", submit },
    refusal && html("p", { class: "notice bad", role: "alert" }, refusal),
    html(
      "label",
      {},
      "Your token for this server",
      html("input", { name: "token", type: "password", required: true, autofocus: true }),
    ),
    html(
      "label",
      {},
      "Project name or origin",
      html("input", { name: "project", placeholder: "default" }),
    ),
    html("button", { class: "primary" }, "Sign in"),
    faint(
      "On your own machine, open the address that ",
      html("code", {}, "moorline console"),
      " prints. Each works once.",
    ),
  );
  return [html("h1", {}, "Sign in"), form];
}
