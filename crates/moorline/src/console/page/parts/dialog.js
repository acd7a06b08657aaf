// Asking before what cannot be taken back.

import { call } from "../api.js";
import { box, html } from "../dom.js";
import { spoken } from "../words.js";
import { button } from "./button.js";
import { toast, warn } from "./toasts.js";

/** @param {string} question @param {string} consequence @param {string} yes @returns {Promise<boolean>} */
export function agree(question, consequence, yes, look = "danger") {
  const dialog = html("dialog", { "aria-label": question });
  dialog.append(
    html("h2", {}, question),
    html("p", {}, spoken(consequence)),
    box(
      "buttons",
      html("button", { autofocus: true, click: () => dialog.close() }, "Cancel"),
      html("button", { class: look, click: () => dialog.close("yes") }, yes),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((answer) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      answer(dialog.returnValue === "yes");
    }),
  );
}

/** Fails as the tool would, and changes nothing. @param {string} tool @param {object} args */
export const rehearse = (tool, args) => call("m3_call", { tool, args, dry_run: true });

/**
 * The gate is asked before the user is, so that a yes is never refused for it.
 * @param {string} label
 * @param {string} what
 * @param {{check: () => Promise<unknown>, erase: () => Promise<{warnings?: string[]}>, after: () => unknown}} steps
 */
export function eraseButton(label, what, { check, erase, after }) {
  const act = async () => {
    await check();
    if (!(await agree(`Erase ${what}?`, "It is gone for good: this cannot be undone.", "Erase")))
      return;
    warn((await erase()).warnings);
    toast("good", `Erased ${what}`);
    await after();
  };
  return button(label, act, { look: "danger" });
}
