import assert from "node:assert/strict";
import { test } from "node:test";
import { button, loaded, press, shows, visit } from "../stage.mjs";
import { flows, textField } from "./shop.mjs";

const MARKUP = `<img src=x onerror="document.title='taken'"><b>bold</b>`;
const FENCED = "echo `date` <b> &amp;\n\tdone  ";
const CONTENT = `## Heading

${MARKUP}

<script>document.title = "taken"</script>

[run](javascript:alert(1)) [here](#/health) ![picture](https://example.com/p.png) [web](https://example.com/) \`a &amp; <b>\` 1 &lt; 2

| a | b |
|---|---|
| 1 | **2** |

- [x] done

\`\`\`sh
${FENCED}
\`\`\``;

export default flows("it shows text as it is", (stage) => {
  test("Markdown is rendered, code is exact, and nothing stored becomes markup or a request", async () => {
    const id = stage.remember(MARKUP, "Plain at first.", { tags: ["<i>tag</i>"] });
    stage.call("memory_upsert", { namespace: "<u>space</u>", text: MARKUP });
    const page = await stage.console();
    stage.call("update_note", { note_id: id, content: CONTENT });
    const foreign = () => page.locator("main :is(img, b, i, u, script)").count();
    await visit(page, `note?id=${id}`);
    const prose = page.locator(".prose");
    assert.equal(await prose.locator("pre").textContent(), FENCED);
    assert.equal(await prose.locator("p > code").textContent(), "a &amp; <b>");
    assert.deepEqual(await prose.locator("h3, td strong, li").allTextContents(), [
      "Heading",
      "2",
      "☑ done",
    ]);
    const targets = await prose.locator("a").evaluateAll((links) => links.map((it) => it.href));
    assert.deepEqual(targets, ["https://example.com/p.png", "https://example.com/"]);
    assert.match(await prose.textContent(), /<img src=x.*<script>.*1 < 2/s);
    await press(page, "e");
    assert.equal(await textField(page).inputValue(), CONTENT);
    await button(page, "Preview").click();
    assert.equal(await page.locator(".preview pre").textContent(), FENCED);
    assert.equal(await foreign(), 0);
    for (const view of ["overview", "notes", "search?q=bold", "namespaces?name=<u>space</u>"]) {
      await visit(page, view);
      await shows(page, MARKUP);
      assert.equal(await foreign(), 0, view);
    }
    assert.doesNotMatch(await page.title(), /taken/);
  });

  test("callers stay left of what they call, at full size, however far the graph is opened", async () => {
    const chain = ["one", "two", "three", "four", "five"];
    stage.write(
      "chain.py",
      chain
        .map((name, at) => `def ${name}():\n    return ${chain[at + 1] ?? "int"}()\n`)
        .join("\n\n"),
    );
    const page = await stage.console();
    await visit(page, "code?at=three");
    await button(page, "Callers: two").click();
    await button(page, "Calls: four").click();
    await loaded(page);
    const drawn = await page
      .locator(".vertex code")
      .evaluateAll((names) =>
        names.map((it) => ({ name: it.textContent, ...it.getBoundingClientRect().toJSON() })),
      );
    assert.deepEqual(
      drawn.sort((a, b) => a.x - b.x).map((it) => it.name),
      chain,
    );
    assert.ok(drawn.every((it) => it.height >= 14));
  });

  test("a retired note is called that everywhere, and one of a thing is singular", async () => {
    const id = stage.remember("Plan", "We ship on Monday.");
    const page = await stage.console();
    stage.call("deprecate_note", { note_id: id });
    await visit(page, "notes?show=archived");
    await shows(page, /^1 note$/);
    await visit(page, `note?id=${id}`);
    const text = await page.locator("main").textContent();
    assert.match(text, /retired.*Retired/s);
    assert.doesNotMatch(text, /archived/i);
  });
});
