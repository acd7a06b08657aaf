import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { button, press, visit } from "../stage.mjs";
import { contradicted, flows } from "./shop.mjs";

export default flows("it can be read and used by everyone", (stage) => {
  test("axe finds nothing serious and nothing overflows, wide in light and narrow in dark", async () => {
    const table = stage.remember(
      "Steps",
      "# Steps\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```py\nif x: return 'y' # 1\n```\n\nSee [this](https://example.com).",
    );
    stage.write("AGENTS.md", "`TIMEOUT` is 30.\n");
    stage.commit("Instruct");
    const { retries } = contradicted(stage);
    stage.session(
      "one",
      "Round the totals in cart.py",
      "Done.",
      "No, use four digits.",
      "Four it is.",
    );
    const { task } = stage.call("task_create", { title: "Docs", created_by: "claude" });
    stage.call("memory_upsert", { namespace: "tickets", text: "A ticket" });
    stage.run("link", "invite", "--domain", "tickets");
    const [episode] = stage.run("episodes", "list").episodes;
    const page = await stage.console();
    await page.evaluate(axe.source);

    const found = [];
    async function inspect(view) {
      const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
      for (const { id, impact, nodes } of violations) {
        if (impact === "serious" || impact === "critical")
          found.push(`${view}: ${id} at ${nodes.map((it) => it.target)}`);
      }
      if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
        found.push(`${view} overflows`);
      found.push(...(await page.getByRole("alert").allTextContents()));
    }
    const views = [
      "overview",
      "notes",
      `note?id=${table}`,
      "search?q=retries",
      "code?at=tax",
      "history",
      `episode?id=${episode.id}`,
      `task?id=${task.id}`,
      "namespaces?name=tickets",
      "links",
      "health",
      "projects",
      `review?id=${retries}`,
    ];
    const grounds = new Set();
    for (const [colorScheme, width] of [
      ["light", 1280],
      ["dark", 380],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      for (const view of views) {
        await visit(page, view);
        await inspect(`${view} in ${colorScheme}`);
      }
      await press(page, "e");
      await inspect(`the editor in ${colorScheme}`);
      await button(page, "Cancel").click();
      await page.getByRole("link", { name: "AGENTS.md:1" }).click();
      await inspect(`a finding in ${colorScheme}`);
      grounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    }
    assert.deepEqual(found, []);
    assert.equal(grounds.size, 2);
  });
});
