// A scratch project, the real binary and a headless Chromium, for the console's flows.

import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export class Stage {
  folder = mkdtempSync(join(tmpdir(), "moorline-"));
  project = join(this.folder, "shop");
  binary = resolve(process.env.MOORLINE ?? "target/debug/moorline");
  env = {
    ...process.env,
    MOORLINE_HOME: join(this.folder, "home"),
    HF_HOME: this.folder,
    HF_HUB_OFFLINE: "1",
  };
  servers = [];
  /** What the pages reported: script errors, and breaches of the content security policy. */
  faults = [];

  constructor() {
    mkdirSync(this.project);
    execFileSync("git", ["init", "--quiet"], { cwd: this.project });
  }

  write(file, text) {
    writeFileSync(join(this.project, file), text);
  }

  run(...words) {
    return JSON.parse(
      execFileSync(this.binary, [...words, "--json"], { cwd: this.project, env: this.env }),
    );
  }

  call(tool, values) {
    return this.run("call", tool, JSON.stringify(values));
  }

  /** Starts a server, and gives the first address that it prints on `stream`. */
  async serve(stream, ...words) {
    const server = spawn(this.binary, words, { cwd: this.project, env: this.env });
    this.servers.push(server);
    server.stderr.resume();
    for await (const line of createInterface(server[stream])) {
      const [url] = line.match(/http:\/\/\S+/) ?? [];
      if (url) return url;
    }
    throw new Error("the server printed no address");
  }

  async open(url, options = {}) {
    const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
    this.browser ??= await chromium.launch({
      executablePath: process.env.CHROMIUM ?? onPath.find((path) => existsSync(path)),
      args: ["--disable-gpu", "--disable-quic"],
    });
    const page = await this.browser.newPage(options);
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on(
      "console",
      (message) =>
        /Security Policy|Trusted/.test(message.text()) && this.faults.push(message.text()),
    );
    await page.goto(url);
    return page;
  }

  async close() {
    await this.browser?.close();
    await Promise.all(
      this.servers.map((server) => new Promise((ended) => server.once("exit", ended).kill())),
    );
    rmSync(this.folder, { recursive: true, force: true });
  }
}
