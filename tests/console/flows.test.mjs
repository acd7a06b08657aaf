// Usage: MOORLINE=target/debug/moorline node --test tests/console/flows.test.mjs

import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { Stage } from "./stage.mjs";

const MARKUP = `<img src=x onerror="document.title='taken'"><b>bold</b>`;
const code = (rate) =>
  `def tax(x):\n    return x * ${rate}\n\n\ndef fee(x):\n    return x + ${rate}\n\n\ndef tip(x):\n    return x - ${rate}\n\n\ndef total(x):\n    return tax(x)\n`;

const stage = new Stage();
const ids = {};
let url;
let page;

const shows = (text) => page.locator("main").getByText(text).first().waitFor();
const note = (id) => stage.call("hydrate", { item_id: id }).item;

async function visit(view) {
  await page.locator("main").focus();
  await page.locator(`nav a:text("${view}")`).click();
  await page.waitForFunction((title) => document.title.startsWith(title), view);
}

before(async () => {
  stage.write("cart.py", code(2));
  stage.write("README.md", "# Shop\n\n## Refunds\n\nA refund takes three days.\n");
  for (const name of ["tax", "fee", "tip"]) {
    ids[name] = stage.run("remember", `About ${name}`, `\`${name}\` is fixed by law.`).item.item_id;
  }
  ids.markup = stage.run("remember", MARKUP, `A refund note ${MARKUP}`).item.item_id;
  const entries = Array.from({ length: 30 }, (_, id) => ({
    id: `e${id + 10}`,
    text: `entry number${id}`,
  }));
  stage.call("memory_upsert_bulk", { namespace: "tickets", entries });
  stage.run("index", "--no-embed");
  url = await stage.serve("stdout", "console");
  page = await stage.open(url);
  await shows("About tax");
});
afterEach(() => assert.deepEqual(stage.faults, []));
after(() => stage.close());

test("the address works once, and other origins get nothing", async () => {
  const second = await stage.open(url);
  await second.getByRole("heading", { name: "Sign in" }).waitFor();
  await second.close();
  const token = await page.evaluate(() => sessionStorage.getItem("token"));
  const status = async (headers) =>
    (await fetch(new URL("/v1/tools/list_notes", url), { method: "POST", body: "{}", headers }))
      .status;
  const authorization = `Bearer ${token}`;
  assert.equal(await status({ authorization }), 200);
  assert.equal(await status({ authorization, origin: "https://other.example" }), 403);
  assert.equal(await status({}), 401);
});

test("a search by keyboard explains its hits and shows markup as text", async () => {
  await page.keyboard.type("refund");
  await page.keyboard.press("Enter");
  await shows("#1 by words");
  await shows(MARKUP);
  await shows("README.md:3");
  assert.equal(await page.locator("main img, main b").count(), 0);
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await page.waitForURL(/#\/note\?id=/);
});

test("a note is edited, pinned, retired and restored, but erasing meets the gate", async () => {
  await page.goto(new URL(`#/note?id=${ids.markup}`, url).href);
  await shows("History");
  await page.keyboard.press("e");
  await page.locator("textarea").fill("Rewritten");
  await page.keyboard.press("Control+Enter");
  await shows("version 2");
  await page.keyboard.press("p");
  await shows("Unpin");
  await page.keyboard.press("r");
  await shows("Restore");
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Erase" }).click();
  await page.getByText("mcp.allow_destructive").waitFor();
  await page.keyboard.press("u");
  await shows("restored");
  const { content, pinned, note_status } = note(ids.markup);
  assert.deepEqual([content, pinned, note_status], ["Rewritten", true, "active"]);
});

test("the graph draws callers and marks what has changed", async () => {
  await visit("Graph");
  await page.keyboard.type("total");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "total", exact: true }).click();
  await page.locator("svg a").nth(1).waitFor();
  assert.equal(await page.locator("svg .stale").count(), 0);
  stage.write("cart.py", code(3));
  await page.reload();
  assert.match(await page.locator("svg a.stale").textContent(), /tax/);
});

test("the review queue settles each stale note with one key", async () => {
  stage.write("cart.py", code(3));
  await visit("Review");
  await shows("1 of 3");
  assert.match(await page.locator(".added").first().textContent(), /3/);
  await page.keyboard.press("c");
  await shows("1 of 2");
  await page.keyboard.press("r");
  await shows("1 of 1");
  await page.keyboard.press("e");
  await page.keyboard.type("Now three. ");
  await page.keyboard.press("Control+Enter");
  await shows("No note is known to be out of date");
  const fates = ["tax", "fee", "tip"]
    .map((name) => note(ids[name]))
    .map((it) => `${it.note_status} ${it.version}`);
  assert.deepEqual(fates.sort(), ["active 1", "active 2", "archived 1"]);
});

test("a namespace is paged and searched", async () => {
  await visit("Namespaces");
  await page.getByRole("link", { name: "tickets" }).click();
  await page.getByRole("button", { name: "Show more" }).click();
  await shows("number29");
  await page.getByRole("searchbox").fill("number7");
  await page.keyboard.press("Enter");
  await shows("score");
});

test("no view overflows a narrow window, in light or dark", async () => {
  await page.setViewportSize({ width: 380, height: 700 });
  const backgrounds = new Set();
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    for (const view of ["Search", "Notes", "Review", "Graph", "Namespaces", "Links", "Health"]) {
      await visit(view);
      assert.equal(await page.locator("[role=alert]").count(), 0, view);
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        view,
      );
    }
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  assert.equal(backgrounds.size, 2);
});

test("on a team's server it obeys the token's role, and an admin sees the audit", async () => {
  stage.run("org", "create", "partner");
  const { link_id, invite } = stage.run("link", "invite", "--domain", "tickets");
  stage.run("link", "redeem", "--org", "partner", invite);
  stage.run("link", "accept", link_id);
  stage.run(
    "call",
    "search_partner_memory",
    JSON.stringify({ link_id, sentence: "which entry is first" }),
    "--org",
    "partner",
  );
  const server = await stage.serve("stderr", "serve", "--http", "0");
  const signIn = async (role) => {
    page = await stage.open(`${server}/console`);
    await page
      .getByLabel("token")
      .fill(stage.run("token", "create", "--org", "local", "--role", role).token);
    await page.getByLabel("Project").fill("shop");
    await page.keyboard.press("Enter");
    await shows(MARKUP);
  };
  await signIn("viewer");
  await page.getByRole("link", { name: MARKUP }).click();
  await page.getByRole("button", { name: "Retire" }).click();
  await page.getByText("needs the role").waitFor();
  await visit("Links");
  await shows("An admin sees them");
  await signIn("admin");
  await visit("Links");
  await shows("which entry is first");
});
