import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { test } from "node:test";
import { button, press, shows, visit } from "../stage.mjs";
import { alert, contradicted, flows, textField, title } from "./shop.mjs";

export default flows("it always leaves a way forward", (stage) => {
  test("an empty store says how to begin, and takes a note that can then be shared", async () => {
    stage.write("../.cursor/mcp.json", "{}");
    const page = await stage.console();
    await page.locator(".welcome").getByText("moorline setup").waitFor();
    await page.locator(".row", { hasText: "Cursor" }).getByText("not connected").waitFor();
    await page.getByRole("link", { name: "Write the first note" }).click();
    await page.getByLabel("Title").fill("Tax");
    await textField(page).fill("It is fixed by law.");
    await page.getByLabel("Anchors").fill("tax");
    await page.locator(".offer", { hasText: "cart.py::tax" }).click();
    await button(page, "Save").click();
    await button(page, "Share in the repository").click();
    await button(page, "Share").click();
    await shows(page, "Shared as");
    const [file] = readdirSync(`${stage.project}/.moorline/notes`);
    assert.match(stage.read(`.moorline/notes/${file}`), /cart\.py::tax.*It is fixed by law/s);

    // A file is edited by hand without a new version, and still guarded.
    await button(page, "Share in the repository").waitFor({ state: "detached" });
    stage.replace(`.moorline/notes/${file}`, "by law", "by the state");
    await press(page, "r");
    await alert(page, "has changed since it was shown");
    await press(page, "r");
    await shows(page, "Retired “Tax”");
    await press(page, "u");
    await shows(page, "Undone");
    assert.equal(stage.call("list_notes", {}).items[0].title, "Tax");
  });

  test("a note whose code is gone is moored to other code", async () => {
    const id = stage.remember("Refunds", "`refund` goes through the ledger.");
    stage.write("cart.py", "def pay_back(customer):\n    customer.credit += 1\n");
    const page = await stage.console();
    await visit(page, "review");
    await press(page, "m");
    assert.equal(await button(page, "Still true").count(), 0);
    await page.keyboard.type("pay_back");
    await page.locator(".offer", { hasText: "pay_back" }).first().waitFor();
    await page.keyboard.press("Enter");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Control+Enter");
    await shows(page, "Nothing to review");
    assert.deepEqual(stage.note(id).freshness.anchors, [
      { ref: "cart.py::pay_back", state: "fresh" },
    ]);
  });

  test("a conflict shows both texts and can be saved, even once the note is erased", async () => {
    const id = stage.remember("Plan", "We ship on Monday.");
    const page = await stage.console();
    await visit(page, `note?id=${id}`);
    await press(page, "e");
    await textField(page).fill("We ship on Tuesday.");
    stage.call("update_note", { note_id: id, content: "We ship on Friday.", title: "The plan" });
    await button(page, "Save").click();
    await shows(page, "Their text");
    assert.deepEqual(await page.locator(".both .exact").allTextContents(), [
      "We ship on Friday.",
      "We ship on Tuesday.",
    ]);
    assert.doesNotMatch(await page.locator("main").textContent(), /if_version|hydrate/);
    await button(page, "Save mine over theirs").click();
    await shows(page, "Saved “The plan”");
    assert.equal(stage.note(id).content, "We ship on Tuesday.");

    await press(page, "e");
    await textField(page).fill("We never ship.");
    stage.call("delete_note", { note_id: id }, "--yes");
    await button(page, "Save").click();
    await button(page, "Save as a new note").click();
    await title(page, "The plan");
    assert.equal(stage.call("list_notes", {}).items[0].compressed_summary, "We never ship.");
  });

  test("a queued note that an agent erases does not jam the queue", async () => {
    const { retries } = contradicted(stage);
    const page = await stage.console();
    await visit(page, "review");
    await title(page, "Retries");
    stage.call("delete_note", { note_id: retries }, "--yes");
    await press(page, "c");
    await alert(page, "The note has been erased");
    await shows(page, "1 in the queue");
    await press(page, "j");
    await title(page, "Timeout");
  });

  test("the gate is asked before the user is, and then sessions, tasks and notes can go", async () => {
    const id = stage.remember("Plan", "We ship on Monday.");
    stage.session(
      "one",
      "Round the totals in cart.py",
      "They are rounded now.",
      "No, use four digits.",
      "Four digits it is.",
    );
    stage.call("task_create", { title: "Write the docs", created_by: "claude" });
    const page = await stage.console();
    await visit(page, `note?id=${id}`);
    await button(page, "Erase").click();
    await alert(page, "mcp.allow_destructive");
    assert.equal(await page.getByRole("dialog").count(), 0);
    await visit(page, "history");
    await page.getByRole("link", { name: "Round the totals" }).click();
    await shows(page, "No, use four digits.");
    await button(page, "Dismiss").click();
    await button(page, "Erase the whole session").click();
    await alert(page, "mcp.allow_destructive");

    stage.run("config", "set", "mcp.allow_destructive", "true");
    const agree = (name) => page.getByRole("dialog").getByRole("button", { name }).click();
    await button(page, "Erase the whole session").click();
    await agree("Erase");
    await shows(page, "No sessions yet");
    await visit(page, `note?id=${id}`);
    await button(page, "Erase").click();
    await agree("Erase");
    await shows(page, "No notes yet");
    await visit(page, "history?of=tasks");
    await page.getByRole("link", { name: "Write the docs" }).click();
    await button(page, "Delete").click();
    await agree("Delete");
    await shows(page, "No tasks");
  });

  test("code that was renamed, and a query of spaces, leave the search in place", async () => {
    const page = await stage.console();
    await visit(page, "code?q=tax");
    await page.getByRole("link", { name: "tax", exact: true }).click();
    await shows(page, "Callers: 1");
    stage.write("cart.py", stage.read("cart.py").replaceAll("tax", "levy"));
    await page.reload();
    await shows(page, "It may have been renamed");
    await page.getByRole("searchbox").fill("levy");
    await page.getByRole("link", { name: "levy", exact: true }).waitFor();
    await page.getByRole("searchbox").fill("   ");
    await shows(page, "Find a file or a symbol");
    assert.equal(await page.getByRole("alert").count(), 0);
  });

  test("another project is chosen from a list, and judged in its own folder if it has one", async () => {
    const other = stage.project;
    const { retries } = contradicted(stage);
    stage.begin("elsewhere");
    const page = await stage.console();
    await page.getByTitle("Choose a project").click();
    await page.getByRole("link", { name: other.split("/").at(-1), exact: true }).click();
    await shows(page, "2 statements need your review");
    await visit(page, "review");
    await press(page, "c");
    await shows(page, "Confirmed “Retries”");
    stage.project = other;
    assert.equal(stage.note(retries).freshness.state, "fresh");
    rmSync(other, { recursive: true });
    await page.reload();
    await shows(page, "Notes cannot be checked here");
    await visit(page, "notes");
    await shows(page, "2 notes");
  });
});
