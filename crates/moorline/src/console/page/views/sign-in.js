// The way in: a new address on one's own machine; a provider or a token on a team's server.

import { explain, request } from "../api.js";
import { box, code, faint, fill, html, notice } from "../dom.js";
import { button } from "../parts/button.js";
import { region } from "../parts/load.js";
import { beginSignOn, keepToken } from "../session.js";
import { spoken } from "../words.js";

/** A provider that is down must not keep out those who have a token. */
async function ways() {
  const { is_local } = await request("session");
  if (is_local) return null;
  return request("../v1/sign-on").then(
    (provider) => ({ provider, fault: "" }),
    (error) => ({ provider: null, fault: explain(error) }),
  );
}

/** @param {string | undefined} why What ended the last attempt. @param {() => void} enter */
export function signIn(why, enter) {
  const problem = box("", why && notice("bad", box("", spoken(why))));
  const token = html("input", {
    id: "token",
    type: "password",
    required: true,
    autocomplete: "off",
  });
  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    try {
      keepToken(token.value);
      enter();
    } catch (error) {
      fill(problem, notice("bad", explain(error)));
    }
  };
  const choices = region(ways, (team) => {
    if (!team) {
      return html(
        "p",
        {},
        "Each address works once. Press Enter in the terminal that runs ",
        code("moorline console"),
        ", and open the new address that it prints.",
      );
    }
    const { provider, fault } = team;
    if (!provider) queueMicrotask(() => token.focus());
    return [
      fault && notice("warn", `Single sign-on is not available. ${fault}`),
      provider && [
        button("Sign in with your organisation", () => beginSignOn(provider), { look: "primary" }),
        box("or", faint("or")),
      ],
      html(
        "form",
        { class: "stack", submit },
        box("field", html("label", { for: "token" }, "Token"), token),
        html("button", { class: provider ? "" : "primary" }, "Sign in"),
        faint("An admin makes one with ", code("moorline token create"), "."),
      ),
    ];
  });
  return box("card sheet sign-in", html("h1", {}, "Sign in"), problem, choices.node);
}
