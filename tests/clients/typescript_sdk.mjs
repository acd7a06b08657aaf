// The official TypeScript SDK stores a note, and another process finds it by a paraphrase.
// Usage: node tests/clients/typescript_sdk.mjs MOORLINE

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const folder = mkdtempSync(join(tmpdir(), "moorline-"));
mkdirSync(join(folder, "project"));

async function connected(work) {
  const client = new Client({ name: "test", version: "1" });
  const env = { ...process.env, MOORLINE_HOME: join(folder, "home") };
  const args = ["serve", "--project", join(folder, "project")];
  await client.connect(new StdioClientTransport({ command: process.argv[2], args, env }));
  const call = async (name, values) => {
    const result = await client.callTool({ name, arguments: values });
    assert.ok(!result.isError, JSON.stringify(result));
    return result.structuredContent;
  };
  await work(call, client).finally(() => client.close());
}

await connected(async (call, client) => {
  assert.ok((await client.listTools()).tools.some((tool) => tool.name === "remember_note"));
  await call("remember_note", {
    title: "Fonts",
    content: "Headings use a serif typeface.",
    kind: "fact",
  });
  await call("remember_note", {
    title: "Deploys",
    content: "Never ship to production on a Friday.",
    kind: "lesson",
  });
  await call("remember_note", {
    title: "Invoices",
    content: "Bills fall due within thirty days.",
    kind: "fact",
  });
});

await connected(async (call, client) => {
  const search = () =>
    call("semantic_search", { query: "avoid releasing just before the weekend", explain: true });
  for (let tries = 0; tries < 240 && (await search()).degraded; tries++) await sleep(500);
  const [best] = (await search()).items;
  assert.deepEqual([best.title, best.explain.keyword_rank], ["Deploys", null]);
  const { contents } = await client.readResource({ uri: `moorline://notes/${best.item_id}` });
  assert.match(contents[0].text, /Friday/);
});

rmSync(folder, { recursive: true });
console.log("typescript sdk: 1 passed, 0 failed");
