// A scratch project, the real binary and a headless Chromium, for the console's flows.
// With CONSOLE_FROM_DISK=1 the page's files come from the source tree, so that it needs no rebuild.

import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const PAGE = resolve(import.meta.dirname, "../../crates/moorline/src/console/page");

export class Stage {
  folder = mkdtempSync(join(tmpdir(), "moorline-"));
  binary = resolve(process.env.MOORLINE ?? "target/debug/moorline");
  env = {
    PATH: process.env.PATH,
    HOME: this.folder,
    MOORLINE_HOME: join(this.folder, "home"),
    HF_HUB_OFFLINE: "1",
  };
  servers = [];
  /** Script errors, breaches of the content security policy, and requests to other origins. */
  faults = [];
  origins = new Set();

  constructor(name = "shop") {
    this.begin(name);
  }

  /** Goes on in a new repository, with the same store. */
  begin(name) {
    this.project = join(this.folder, name);
    mkdirSync(this.project);
    this.git("init", "--quiet", "--initial-branch=main");
  }

  git(...words) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...words], { cwd: this.project, env: this.env });
  }

  commit(subject) {
    this.git("add", "--all");
    this.git("commit", "--quiet", "--message", subject);
  }

  write(file, text) {
    mkdirSync(dirname(join(this.project, file)), { recursive: true });
    writeFileSync(join(this.project, file), text);
  }

  read(file) {
    return readFileSync(join(this.project, file), "utf8");
  }

  replace(file, old, text) {
    if (!this.read(file).includes(old)) throw new Error(`${file} lacks ${old}`);
    this.write(file, this.read(file).replace(old, text));
  }

  run(...words) {
    const options = { cwd: this.project, env: this.env, stdio: "pipe" };
    return JSON.parse(execFileSync(this.binary, [...words, "--json"], options));
  }

  /** As an agent does: from a process of its own. */
  call(tool, values, ...flags) {
    return this.run("call", tool, JSON.stringify(values), ...flags);
  }

  remember(title, content, more = {}) {
    return this.call("remember_note", { title, content, kind: "fact", ...more }).item.item_id;
  }

  note(id) {
    return this.call("hydrate", { item_id: id }).item;
  }

  /** Takes in a session of Claude Code, in which the user and the agent speak in turn. */
  session(sessionId, ...turns) {
    const records = turns.map((text, at) => ({
      type: at % 2 ? "assistant" : "user",
      uuid: `${sessionId}-${at}`,
      sessionId,
      cwd: this.project,
      timestamp: new Date(Date.now() - 3_600_000 + at * 1000).toISOString(),
      message: { content: at % 2 ? [{ type: "text", text }] : text },
    }));
    const file = join(this.folder, `${sessionId}.jsonl`);
    writeFileSync(file, records.map((it) => `${JSON.stringify(it)}\n`).join(""));
    this.run("episodes", "take", file);
  }

  /** Starts a server, and gives the first address that it prints on `stream`. */
  async serve(stream, ...words) {
    const server = spawn(this.binary, words, { cwd: this.project, env: this.env });
    this.servers.push(server);
    server.stderr.resume();
    for await (const line of createInterface(server[stream])) {
      const [url] = line.match(/http:\/\/\S+/) ?? [];
      if (!url) continue;
      this.origins.add(new URL(url).origin);
      server[stream].resume();
      return url;
    }
    throw new Error("the server printed no address");
  }

  async stop(server) {
    if (server.exitCode !== null || server.signalCode !== null) return;
    await new Promise((ended) => server.once("exit", ended).kill());
  }

  /** Opens an address in a browser profile of its own. */
  async open(url, options = {}) {
    const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
    this.browser ??= await chromium.launch({
      executablePath: process.env.CHROMIUM ?? onPath.find((path) => existsSync(path)),
      args: ["--disable-gpu", "--disable-quic"],
    });
    const page = await this.browser.newPage(options);
    page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 60_000));
    page.on("pageerror", (error) => this.faults.push(error.stack));
    page.on("console", (message) => {
      if (/Security Policy|Trusted/.test(message.text())) this.faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!this.origins.has(new URL(request.url()).origin)) this.faults.push(request.url());
    });
    if (process.env.CONSOLE_FROM_DISK) {
      await page.route(/\/console\/[\w/-]+\.(js|css)$/, (route) =>
        route.fulfill({ path: join(PAGE, route.request().url().split("/console/")[1]) }),
      );
    }
    await page.goto(url);
    return page;
  }

  /** Starts `moorline console` in the project, and opens it. */
  async console(options) {
    const page = await this.open(await this.serve("stdout", "console"), options);
    await page.getByRole("navigation", { name: "Views" }).waitFor();
    return page;
  }

  /** Closes the pages, and stops the servers. */
  async clear() {
    await Promise.all((this.browser?.contexts() ?? []).map((it) => it.close()));
    await Promise.all(this.servers.splice(0).map((server) => this.stop(server)));
  }

  async close() {
    await this.clear();
    await this.browser?.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** Waits until nothing in the view is loading. */
export const loaded = (page) =>
  page.waitForFunction(() => !document.querySelector("main [aria-busy=true]"));

/** Goes to a view, as a link does. */
export async function visit(page, route) {
  await page.evaluate(
    (hash) =>
      new Promise((arrived) => {
        addEventListener("hashchange", () => arrived(), { once: true });
        if (location.hash === hash) dispatchEvent(new Event("hashchange"));
        else location.hash = hash;
      }),
    `#/${route}`,
  );
  await loaded(page);
}

export const shows = (page, text) => page.getByText(text).first().waitFor();

export const button = (page, name) => page.getByRole("button", { name, exact: true }).last();

/** Presses a key once its button is live, as someone does who has read the screen. */
export async function press(page, key) {
  await page.locator(`[aria-keyshortcuts="${key}"]:not([aria-disabled])`).last().waitFor();
  await page.keyboard.press(key);
}
