import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { button, loaded, press, shows, visit } from "../stage.mjs";
import { alert, contradicted, flows, textField, title } from "./shop.mjs";

export default flows("it changes only what the user meant to change", (stage) => {
  const state = (id) => stage.note(id).freshness.state;

  test("a new tag leaves a note stale, a blank text is refused, and an untouched note is not saved", async () => {
    const { retries } = contradicted(stage);
    const page = await stage.console();
    await visit(page, `note?id=${retries}`);
    await press(page, "e");
    await button(page, "Save").click();
    await press(page, "e");
    await textField(page).fill(" ");
    await button(page, "Save").click();
    await alert(page, "A note needs some text");
    await textField(page).fill("`RETRIES` is 3.");
    await page.getByLabel("Tags").fill("net");
    await page.keyboard.press("Control+Enter");
    await shows(page, "Saved “Retries”");
    const { version, tags, freshness } = stage.note(retries);
    assert.deepEqual([version, tags, freshness.severity], [2, ["a,b", "net"], "contradicted"]);
  });

  test("nothing is done to a note or to code that has changed since it was shown", async () => {
    const { retries } = contradicted(stage);
    const page = await stage.console();
    await visit(page, `note?id=${retries}`);
    stage.replace("cart.py", "RETRIES = 5", "RETRIES = 9");
    await press(page, "c");
    await alert(page, "code has changed since it was shown");
    assert.equal(await page.locator(".versus .is code").textContent(), "9");
    assert.equal(state(retries), "changed");

    stage.call("update_note", { note_id: retries, content: "`RETRIES` is 9." });
    await press(page, "r");
    await alert(page, "The note has changed since it was shown");
    stage.call("update_note", { note_id: retries, title: "Nine retries" });
    await button(page, "Go back to version 1").click();
    await title(page, "Nine retries");
    const { note_status, content } = stage.note(retries);
    assert.deepEqual([note_status, content], ["active", "`RETRIES` is 9."]);
  });

  test("a double click confirms one note, and undo takes back only the user's own change", async () => {
    const { retries, timeout } = contradicted(stage);
    const page = await stage.console();
    await visit(page, "review");
    await button(page, "Still true").click();
    await title(page, "Timeout");
    // The second click of a slow double click, on the next note's button.
    const next = page.locator("[aria-keyshortcuts=c]:not([aria-disabled])");
    await next.dispatchEvent("click", { detail: 2 });
    await shows(page, "Confirmed “Retries”");
    assert.deepEqual([state(retries), state(timeout)], ["fresh", "changed"]);
    await press(page, "u");
    await title(page, "Retries");
    assert.deepEqual([state(retries), state(timeout)], ["changed", "changed"]);

    await press(page, "r");
    await shows(page, "Retired “Retries”");
    stage.call("restore_note", { note_id: retries });
    stage.remember("Five retries", "`RETRIES` is 5.", { supersedes: [retries] });
    await press(page, "u");
    await alert(page, "Not undone");
    assert.equal(stage.note(retries).note_status, "superseded");
  });

  test("a draft outlasts Esc, a link and a reload, and hides the other actions", async () => {
    const { retries } = contradicted(stage);
    const page = await stage.console();
    page.on("dialog", (dialog) => dialog.accept());
    await visit(page, "review");
    await press(page, "e");
    await textField(page).fill("Half a thought");
    await page.keyboard.press("Escape");
    assert.equal(await page.locator("[aria-keyshortcuts=c], [aria-keyshortcuts=r]").count(), 0);
    await page.keyboard.press("1");
    await shows(page, "Not saved yet");
    await page.reload();
    await page.getByRole("link", { name: "“Retries”" }).click();
    assert.equal(await textField(page).inputValue(), "Half a thought");
    await button(page, "Cancel").click();
    await button(page, "Discard").click();
    await button(page, "Still true").waitFor();
    assert.equal(stage.note(retries).version, 1);
  });

  test("incidental changes are accepted together, but not one that changed again", async () => {
    const ids = [
      stage.remember("Totals", "`total` applies the tax.", { anchors: ["total"] }),
      stage.remember("Refunds", "`refund` reverses the payment.", { anchors: ["refund"] }),
    ];
    stage.replace("cart.py", "print(count)", "print(count, flush=True)");
    stage.replace(
      "cart.py",
      "    ledger = order.ledger\n",
      "    print(1)\n    ledger = order.ledger\n",
    );
    const page = await stage.console();
    await visit(page, "review");
    await button(page, "Accept together…").click();
    await title(page, "Incidental changes");
    stage.replace("cart.py", "print(1)", "print(2)");
    await press(page, "c");
    await alert(page, "“Refunds” was left as it is");
    await shows(page, "Confirmed 1 note");
    assert.deepEqual(ids.map(state), ["fresh", "changed"]);
    await press(page, "u");
    await shows(page, "Undone");
    assert.deepEqual(ids.map(state), ["changed", "changed"]);
  });

  test("a page is mended or accepted as it was shown, and either is undone", async () => {
    const text = "# Shop\n\nThe cart is in `cart.py`.\n";
    stage.write("AGENTS.md", text);
    stage.commit("Instruct");
    stage.git("mv", "cart.py", "basket.py");
    stage.commit("Rename the cart");
    const page = await stage.console();
    await visit(page, "review");
    await shows(page, "Rename the cart");
    assert.equal(await page.locator("mark.doubt").textContent(), "cart.py");
    await press(page, "f");
    await shows(page, "Nothing to review");
    assert.equal(stage.read("AGENTS.md"), text.replace("cart.py", "basket.py"));
    await press(page, "u");
    await title(page, "AGENTS.md:3");
    assert.equal(stage.read("AGENTS.md"), text);

    await press(page, "a");
    await shows(page, "Nothing to review");
    assert.deepEqual(JSON.parse(stage.read(".moorline/baseline.json")), {
      "AGENTS.md": ["cart.py"],
    });
    await press(page, "u");
    await title(page, "AGENTS.md:3");
    assert.ok(!existsSync(`${stage.project}/.moorline/baseline.json`));

    const edited = text.replace("The cart is", "Our code is");
    stage.write("AGENTS.md", edited);
    await press(page, "f");
    await alert(page, "Nothing was changed");
    await loaded(page);
    assert.equal(stage.read("AGENTS.md"), edited);
  });
});
