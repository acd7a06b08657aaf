import assert from "node:assert/strict";
import { test } from "node:test";
import { button, press, shows, visit } from "../stage.mjs";
import { alert, flows, textField } from "./shop.mjs";

export default flows("it says when it waits, and when the server is away", (stage) => {
  test("a slow search shows that it loads, and its late answer covers no newer one", async () => {
    stage.remember("Apples", "They are green.");
    const page = await stage.console();
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    await page.route("**/semantic_search", async (route) => {
      if (route.request().postDataJSON().query === "apples") await held;
      await route.continue();
    });
    await visit(page, "search");
    await page.getByRole("searchbox").fill("apples");
    await page.getByRole("status").getByText("Loading…").waitFor();
    stage.remember("Pears", "They are yellow.");
    await page.getByRole("searchbox").fill("pears");
    await shows(page, "They are yellow.");
    const late = page.waitForResponse("**/semantic_search");
    release();
    await (await late).finished();
    await page.evaluate(() => new Promise(requestAnimationFrame));
    assert.deepEqual(await page.locator(".row-link").allTextContents(), ["Pears"]);
  });

  test("a server that refuses or is gone gives a plain message, and the draft survives", async () => {
    const id = stage.remember("Plan", "We ship on Monday.");
    const page = await stage.console();
    await visit(page, `note?id=${id}`);
    await press(page, "e");
    await textField(page).fill("We ship on Friday.");
    await page.route(
      "**/api/change",
      (route) => route.fulfill({ status: 502, body: "<h1>Bad gateway</h1>" }),
      { times: 1 },
    );
    await button(page, "Save").click();
    await alert(page, "Not saved. The server answered with status 502.");

    const cut = (route) => route.abort();
    await page.route(/\/(api|v1)\//, cut);
    await button(page, "Save").click();
    await alert(page, "The server does not answer");
    await visit(page, "overview");
    await shows(page, "The memory could not be checked");
    await visit(page, `note?id=${id}`);
    await alert(page, "The server does not answer");
    await page.unroute(/\/(api|v1)\//, cut);
    await button(page, "Try again").click();
    await button(page, "Save").click();
    await shows(page, "Saved “Plan”");
    assert.equal(stage.note(id).content, "We ship on Friday.");

    await stage.stop(stage.servers.at(-1));
    await visit(page, "health");
    await alert(page, "The server does not answer");
    assert.equal(await page.locator(".headline").count(), 0);
  });
});
