#!/usr/bin/env node
// Runs the binary of the one platform package that npm has installed.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const name = `moorline-${process.platform}-${process.arch}`;

/** @returns {string} */
function binary() {
  const file = process.platform === "win32" ? "moorline.exe" : "moorline";
  try {
    return createRequire(import.meta.url).resolve(`${name}/${file}`);
  } catch {
    console.error(`error: the package ${name} is not installed`);
    console.error("hint: Install again without --omit=optional, or build Moorline with cargo.");
    return process.exit(1);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => {
  console.error(`error: ${error.message}`);
  process.exit(1);
});
child.on("exit", (status, signal) => {
  process.exit(signal ? 128 + constants.signals[signal] : status);
});
