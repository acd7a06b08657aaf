import assert from "node:assert/strict";
import { test } from "node:test";
import { freeUrl, startProvider } from "../../oidc/provider.mjs";
import { button, press, shows, visit } from "../stage.mjs";
import { alert, flows, textField, title } from "./shop.mjs";

export default flows("it lets in the right people, and offers what they may do", (stage) => {
  const token = (org, role, name = role) =>
    stage.run("token", "create", "--org", org, "--role", role, "--name", name);
  const post = (server, path, secret, body = {}, headers = {}) =>
    fetch(new URL(path, server), {
      method: "POST",
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${secret}`, ...headers },
    });
  const write = async (server, secret, project, title) => {
    const note = { title, content: "We ship on Monday.", kind: "fact" };
    return (
      await (await post(server, `/v1/tools/remember_note?project=${project}`, secret, note)).json()
    ).item.item_id;
  };
  async function signIn(page, pasted) {
    await page.getByLabel("Token").fill(pasted);
    await page.keyboard.press("Enter");
  }

  test("the local address works once, and other origins get nothing", async () => {
    const url = await stage.serve("stdout", "console");
    const page = await stage.open(url);
    await shows(page, "No notes yet");
    const second = await stage.open(url);
    await shows(second, "Press Enter in the terminal");
    assert.equal(await second.locator("input").count(), 0);
    const secret = await page.evaluate(() => sessionStorage.getItem("token"));
    for (const path of ["/v1/tools/list_notes", "/console/api/queue"]) {
      assert.equal((await post(url, path, secret)).status, 200);
      assert.equal(
        (await post(url, path, secret, {}, { origin: "https://other.example" })).status,
        403,
      );
      assert.equal((await post(url, path, "wrong")).status, 401);
    }
  });

  test("on a team's server, projects are listed and a viewer is offered no change", async () => {
    stage.run("org", "create", "acme");
    const [writer, editor, viewer] = [
      token("acme", "member", "writer"),
      token("acme", "member", "editor"),
      token("acme", "viewer"),
    ];
    const server = await stage.serve("stderr", "serve", "--http", "0");
    const id = await write(server, writer.token, "shop", "Plan");
    await write(server, writer.token, "blog", "Posts");
    await post(server, "/v1/tools/update_note?project=shop", editor.token, {
      note_id: id,
      title: "The plan",
    });

    const page = await stage.open(`${server}/console/?project=shpo`);
    await signIn(page, "mlt_wrong");
    await alert(page, "The token is wrong or expired");
    await signIn(page, "not a tökén");
    await alert(page, "That is not a token");
    await signIn(page, ` “${viewer.token}” `);
    await shows(page, "There is no project “shpo”");
    assert.deepEqual(await page.locator(".row-link").allTextContents(), ["blog", "shop"]);
    await page.getByRole("link", { name: "shop" }).click();
    await shows(page, "Notes cannot be checked here");
    await page.getByRole("link", { name: "The plan" }).first().click();
    await shows(page, /written by writer.*version 2 by editor/);
    assert.equal(await page.locator("main button, a[href='#/new']").count(), 0);

    // The routes of the page give a viewer, and anyone on a server, no more than the tools do.
    const api = (name, secret, body) =>
      post(server, `/console/api/${name}?project=shop`, secret, body);
    const { stamps } = await (await api("note", viewer.token, { id })).json();
    assert.equal(
      (await api("change", viewer.token, { id, stamps, tool: "deprecate_note", args: {} })).status,
      403,
    );
    assert.deepEqual(await (await api("clients", writer.token)).json(), []);
    const local = {
      findings: {},
      source: { id: "cart.py" },
      "settle-finding": { path: "a.md", key: "k", remedy: "accept" },
      "erase-episodes": { id },
    };
    for (const [name, body] of Object.entries(local))
      assert.ok(!(await api(name, writer.token, body)).ok, name);

    await button(page, "Sign out").click();
    await page.getByLabel("Token").waitFor();
  });

  test("a draft outlasts a token that is revoked meanwhile", async () => {
    stage.run("org", "create", "drafts");
    const first = token("drafts", "member", "writer");
    const server = await stage.serve("stderr", "serve", "--http", "0");
    const id = await write(server, first.token, "shop", "Plan");
    const page = await stage.open(`${server}/console/#/note?id=${id}`);
    await signIn(page, first.token);
    await press(page, "e");
    await textField(page).fill("We ship on Friday.");
    stage.run("token", "revoke", first.token_id);
    await button(page, "Save").click();
    await alert(page, "revoked");
    await signIn(page, token("drafts", "member", "writer").token);
    await button(page, "Save").click();
    await shows(page, "Saved “Plan”");
    await shows(page, "We ship on Friday.");
  });

  test("under a login, Health and the actions follow the team's server", async () => {
    stage.run("org", "create", "team");
    const [writer, viewer] = [token("team", "member"), token("team", "viewer")];
    const server = await stage.serve("stderr", "serve", "--http", "0");
    const id = await write(server, writer.token, "shop", "Plan");
    stage.env.MOORLINE_TOKEN = viewer.token;
    stage.run("login", server, "--name", "shop");
    delete stage.env.MOORLINE_TOKEN;
    const page = await stage.console();
    await visit(page, `note?id=${id}`);
    await title(page, "Plan");
    assert.equal(await page.locator("main button").count(), 0);
    await visit(page, "health");
    assert.match(await page.locator("main").textContent(), /Organisationteam.*Roleviewer/);
    stage.run("token", "revoke", viewer.token_id);
    await visit(page, "health");
    await page.locator(".headline.bad").waitFor();
    await shows(page, "revoked");
    await stage.stop(stage.servers[0]);
    await visit(page, "health");
    await page.locator(".headline.bad").waitFor();
  });

  test("a person signs in through the provider, and a return that was not asked for is refused", async (context) => {
    const url = await freeUrl();
    const provider = await startProvider(url);
    context.after(provider.close);
    stage.origins.add(provider.settings["oidc.issuer"]);
    stage.run("org", "create", "single");
    for (const setting of Object.entries(provider.settings)) stage.run("config", "set", ...setting);
    stage.run("config", "set", "oidc.orgs.single.members", "sub:writer");
    await stage.serve("stderr", "serve", "--http", new URL(url).port);

    const page = await stage.open(`${url}/console/?code=stolen&state=other`);
    await alert(page, "not begun in this tab");
    await button(page, "Sign in with your organisation").click();
    await page.locator("[name=login]").fill("writer");
    await button(page, "Continue").click();
    await shows(page, "writer@example.com, member");
    assert.doesNotMatch(page.url(), /code=/);
    await page.getByLabel("Its name").fill("shop");
    await button(page, "Start").click();
    await page.getByRole("link", { name: "Write the first note" }).click();
    await page.getByLabel("Title").fill("Plan");
    await textField(page).fill("We ship on Monday.");
    await button(page, "Save").click();
    await shows(page, "written by writer@example.com");
  });
});
