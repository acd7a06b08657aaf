// The official TypeScript SDK goes from a bare URL, through a real provider, to a search.
// Usage: MOORLINE=BINARY node --test tests/oidc/sdk.test.mjs

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { freeUrl, startProvider } from "./provider.mjs";

const CALLBACK = "http://127.0.0.1/never-opened";
const binary = resolve(process.env.MOORLINE ?? "target/debug/moorline");
const cwd = mkdtempSync(join(tmpdir(), "moorline-"));
const env = { PATH: process.env.PATH, HOME: cwd, HF_HUB_OFFLINE: "1" };
const moorline = (...words) => execFileSync(binary, words, { cwd, env });
let url, provider, server;

before(async () => {
  url = await freeUrl();
  provider = await startProvider(url);
  moorline("org", "create", "acme");
  for (const setting of Object.entries(provider.settings)) moorline("config", "set", ...setting);
  moorline("config", "set", "oidc.orgs.acme.members", "sub:writer");
  server = spawn(binary, ["serve", "--http", new URL(url).port], { cwd, env });
  await new Promise((listens, ends) => {
    server.stderr.on("data", (text) => `${text}`.includes("listening on") && listens());
    server.once("exit", ends);
  });
});

after(async () => {
  provider.close();
  server.kill();
  await once(server, "exit");
  rmSync(cwd, { recursive: true });
});

/** Does what a person's browser would, and gives the code that comes back. */
async function browse(start, login) {
  const cookies = new Map();
  let [at, body] = [start, undefined];
  while (!at.href.startsWith(CALLBACK)) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const method = body ? "POST" : "GET";
    const response = await fetch(at, { method, body, headers, redirect: "manual" });
    assert.ok(response.status < 400, await response.text());
    for (const it of response.headers.getSetCookie())
      cookies.set(it.split("=")[0], it.split(";")[0]);
    const next = response.headers.get("location");
    [at, body] = next ? [new URL(next, at), undefined] : [at, new URLSearchParams({ login })];
  }
  return at.searchParams.get("code") ?? assert.fail(at.href);
}

async function connect(address, login) {
  const kept = {};
  const keep = (name) => (value) => {
    kept[name] = value;
  };
  const authProvider = {
    redirectUrl: CALLBACK,
    clientMetadata: { redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    redirectToAuthorization: keep("page"),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(address), { authProvider });
  const client = () => new Client({ name: "test", version: "1" });
  const first = transport();
  await assert.rejects(client().connect(first), UnauthorizedError);
  await first.finishAuth(await browse(kept.page, login));
  const connected = client();
  await connected.connect(transport());
  return connected;
}

for (const path of ["", "/mcp?project=shop"]) {
  test(`a mapped person signs in at "${path}", writes and searches`, async () => {
    const client = await connect(url + path, "writer");
    const note = { title: "Deploys", content: "Never ship on a Friday.", kind: "lesson" };
    await client.callTool({ name: "remember_note", arguments: note });
    const found = await client.callTool({
      name: "semantic_search",
      arguments: { query: "friday" },
    });
    const [{ title, author }] = found.structuredContent.items;
    assert.deepEqual([title, author], ["Deploys", "writer@example.com"]);
    await client.close();
  });
}

test("a person who is not mapped gets nothing", async () => {
  await assert.rejects(connect(url, "stranger"), /has no role here/);
});
