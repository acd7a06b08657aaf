import assert from "node:assert/strict";
import { test } from "node:test";
import { button, loaded, shows, visit } from "../stage.mjs";
import { flows, many, title } from "./shop.mjs";

export default flows("it never shows a part as the whole", (stage) => {
  test("the queue follows the code and other writers, without swapping what is being read", async () => {
    const id = stage.remember("Retries", "`RETRIES` is 3.");
    const page = await stage.console();
    await shows(page, "Nothing is known to be wrong");
    await visit(page, "review");
    await shows(page, "Nothing to review");
    stage.replace("cart.py", "RETRIES = 3", "RETRIES = 5");
    await title(page, "Retries");
    stage.call("update_note", { note_id: id, title: "Attempts" });
    await button(page, "Show it as it is now").waitFor();
    assert.equal(await page.locator("article .title").textContent(), "Retries");
    await button(page, "Show it as it is now").click();
    await title(page, "Attempts");
  });

  test("a long namespace, a long entry and a long audit each lead to their end", async () => {
    const entries = Array.from({ length: 30 }, (_, at) => ({
      id: `e${at + 10}`,
      text: `ticket number${at}`,
    }));
    entries.push({ id: "a-long-one", text: `${"word ".repeat(2000)}the very end` });
    stage.call("memory_upsert_bulk", { namespace: "tickets", entries });
    stage.run("org", "create", "partner");
    const { link_id, invite } = stage.run(
      "link",
      "invite",
      "--domain",
      "tickets",
      "--budget",
      "77",
    );
    stage.run("link", "redeem", "--org", "partner", invite);
    stage.run("link", "accept", link_id);
    const search = (sentence) => ({
      tool: "search_partner_memory",
      args: { link_id, sentence, top_n: 1 },
    });
    const read = (...batch) => stage.call("m3_call", { batch }, "--org", "partner");
    read(...Array.from({ length: 52 }, () => search("which ticket has number7")));

    const page = await stage.console();
    await visit(page, "namespaces?name=tickets");
    await button(page, "Show all of it").click();
    await shows(page, "the very end");
    await page.getByRole("searchbox").fill("ticket");
    await page.getByText("the very end").waitFor({ state: "detached" });
    await button(page, "Show more").click();
    await shows(page, /^30 entries$/);

    await visit(page, "links");
    await shows(page, "The first 50 events");
    await shows(page, /^77$/);
    read(search("a later question"));
    await button(page, "Show more").click();
    await shows(page, /^55 events$/);
    await page.getByText("1 result").first().click();
    await shows(page, "ticket number7");
  });

  test("the graph has all callers, the possible ones, a class's, and those of code just edited", async () => {
    const callers = Array.from({ length: 45 }, (_, at) => `def user${at}():\n    return Cart()\n`);
    const cart =
      "class Cart:\n    def __init__(self):\n        self.items = []\n\n    def weigh(self):\n        return 1\n";
    stage.write(
      "shop.py",
      [cart, ...callers, "def guess(thing):\n    return thing.weigh()\n"].join("\n\n"),
    );
    many(stage, 12, (at) => ({
      title: `Tax ${at}`,
      content: `\`tax\` multiplies by 2 in zone${at}.`,
    }));
    const page = await stage.console();
    await visit(page, "code?at=shop.py::Cart");
    await shows(page, "Callers: 45");
    await button(page, "Show more (37 left)").click();
    assert.equal(await page.locator(".left .vertex").count(), 45);
    await visit(page, "code?at=Cart.weigh");
    assert.match(await page.locator(".vertex.possible").textContent(), /guess/);

    stage.replace("cart.py", "amount * 2", "amount * 3");
    await visit(page, "code?at=tax");
    assert.match(await page.locator(".left .vertex").textContent(), /total/);
    await page.locator(".vertex.entry.stale").waitFor();
    await shows(page, "10 of 12 notes");
    await shows(page, "amount * 3");
    await shows(page, "Begin shop");
  });

  test("a history has every field, a verdict its reason, and a search no score", async () => {
    const id = stage.remember("Plan", "`tax` is fixed.", { tags: ["old"] });
    stage.call("update_note", {
      note_id: id,
      title: "Scheme",
      kind: "lesson",
      tags: ["new"],
      anchors: ["total"],
    });
    stage.write(
      "cart.py",
      `<<<<<<< ours\n${stage.read("cart.py")}=======\n>>>>>>> theirs\n`.replace("count", "n"),
    );
    const page = await stage.console();
    await visit(page, `search?q=${id}`);
    await page.getByRole("link", { name: "Scheme" }).click();
    await shows(page, "conflict markers");
    await loaded(page);
    assert.deepEqual(await page.locator(".row ins").allTextContents(), [
      "Scheme",
      "lesson",
      "new",
      "total",
    ]);
    await visit(page, "search?q=fixed");
    await shows(page, /^1 result$/);
    assert.doesNotMatch(await page.locator("main").textContent(), /score/i);
  });
});
