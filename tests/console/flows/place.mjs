import assert from "node:assert/strict";
import { test } from "node:test";
import { button, loaded, press, shows, visit } from "../stage.mjs";
import { flows, many, textField, title } from "./shop.mjs";

export default flows("it keeps the user's place", (stage) => {
  const focused = (page) =>
    page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

  test("Back returns to the same row of a long list, and filters keep the focus", async () => {
    many(stage, 40, (at) => ({ title: `Note ${at}`, content: `Subject number${at}.` }));
    const page = await stage.console();
    await visit(page, "notes");
    await button(page, "Show more").click();
    await page.getByRole("link", { name: "Note 3", exact: true }).focus();
    const scroll = await page.evaluate(() => scrollY);
    await page.keyboard.press("Enter");
    await title(page, "Note 3");
    assert.ok(scroll > 1000 && (await page.evaluate(() => scrollY)) === 0);
    stage.remember("Meanwhile", "An agent wrote this.");
    await page.goBack();
    await page.waitForFunction((was) => scrollY === was, scroll);
    assert.equal(await focused(page), "Note 3");

    await page.getByLabel("Kind").focus();
    await page.keyboard.press("ArrowDown");
    await shows(page, "No such notes");
    assert.equal(await focused(page), "Kind");
    await page.keyboard.press("Escape");
    await page.keyboard.press("4");
    await shows(page, "Search as an agent does");
    await page.keyboard.press("9");
    await page.getByRole("heading", { name: "Health" }).waitFor();
    await page.keyboard.press("/");
    await shows(page, "Search as an agent does");
    assert.equal(await focused(page), "A question, words or an id");
  });

  test("a long queue is stepped to its end, and saving goes on from the same place, in sight", async () => {
    const ids = many(stage, 53, (at) => ({
      title: `Zone ${at}`,
      content: `\`RETRIES\` is 3 in zone${at}.`,
    }));
    stage.replace("cart.py", "RETRIES = 3", "RETRIES = 5");
    const page = await stage.console({ viewport: { width: 420, height: 640 } });
    await visit(page, "review");
    await page.getByRole("link", { name: "Zone 3", exact: true }).click();
    await shows(page, "50 of 53");
    await press(page, "j");
    await shows(page, "51 of 53");
    await title(page, "Zone 2");
    const { y } = await page.locator("article .title").boundingBox();
    assert.ok(y > 0 && y < 600, `the note is at ${y}`);
    stage.call("deprecate_note", { note_id: ids[52] });
    await press(page, "e");
    await textField(page).fill("`RETRIES` is 5.");
    await page.keyboard.press("Control+Enter");
    await shows(page, "50 of 51");
    await loaded(page);
    assert.equal(await page.locator("article .title").textContent(), "Zone 1");
  });
});
