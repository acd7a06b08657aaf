// A text that the server may have cut, with the way to all of it.

import { box, faint, fill } from "../dom.js";
import { button } from "./button.js";

/**
 * @param {string} text
 * @param {(() => Promise<string>) | false | undefined} whole Given if it is cut.
 * @param {(text: string) => Child} render
 */
export function excerpt(text, whole, render) {
  const node = box("stack");
  const rest =
    whole &&
    button("Show all of it", async () => fill(node, render(await whole())), { look: "plain" });
  return fill(node, render(text), rest && box("", faint("This is only a part. "), rest));
}
