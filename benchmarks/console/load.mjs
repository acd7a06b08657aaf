// How long each view takes, from the change of address until nothing in it loads and it is painted.
// One note in a hundred is moored, and a tenth of those are contradicted. There are no vectors.
// Usage: MOORLINE=BINARY node benchmarks/console/load.mjs [NOTES]

import { readFileSync, writeFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { loaded, Stage } from "../../tests/console/stage.mjs";

const NOTES = Number(process.argv[2] ?? 100_000);
const [FILES, ROUNDS] = [100, 7];
const stage = new Stage();

/** Copies of real records, so that the import needs no knowledge of their format. */
function fill() {
  for (let at = 0; at < FILES; at++) {
    stage.write(
      `part${at}.py`,
      `def limit${at}():\n    return 3\n\n\ndef use${at}():\n    return limit${at}()\n`,
    );
  }
  stage.commit("Begin");
  const moored = Array.from({ length: FILES }, (_, at) => `\`limit${at}\` returns 3.`);
  const batch = moored.map((content) => ({
    tool: "remember_note",
    args: { title: "Seed", content, kind: "fact" },
  }));
  stage.call("m3_call", { batch });
  stage.remember("Seed", "Nothing is named here.");
  const file = join(stage.folder, "notes.jsonl");
  stage.run("export", file);
  const records = readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
  const notes = records.filter((it) => it.record === "note");
  const [plain, anchored] = [
    notes.find((it) => !it.text.anchors),
    notes.filter((it) => it.text.anchors),
  ];
  const copies = Array.from({ length: NOTES - notes.length }, (_, at) => {
    const seed = at % 110 ? plain : anchored[(at / 110) % FILES];
    const content = `${seed.text.content} It concerns topic${at % 997} and case${at}.`;
    return {
      ...seed,
      id: at.toString(16).padStart(16, "0"),
      text: { ...seed.text, title: `Note ${at}`, content },
    };
  });
  const end = records.pop();
  const all = [...records, ...copies, { ...end, records: end.records + copies.length }];
  writeFileSync(file, all.map((it) => `${JSON.stringify(it)}\n`).join(""));
  stage.run("import", file);
  for (let at = 0; at < FILES; at += 10) stage.replace(`part${at}.py`, "return 3", "return 5");
  stage.commit("Raise some limits");
  return copies[0].id;
}

function timed(hash) {
  return new Promise((done) => {
    const began = performance.now();
    const look = () =>
      document.querySelector("main [aria-busy=true]")
        ? requestAnimationFrame(look)
        : setTimeout(() => done(performance.now() - began));
    addEventListener("hashchange", () => requestAnimationFrame(look), { once: true });
    location.hash = hash;
  });
}

try {
  const id = fill();
  const page = await stage.console();
  await loaded(page);
  const views = [
    "review",
    "overview",
    "notes",
    "notes?show=unmoored",
    `note?id=${id}`,
    "search?q=topic7",
    "code?at=limit1",
    "history",
    "health",
    "projects",
  ];
  const times = views.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, view] of views.entries()) {
      times[at].push(await page.evaluate(timed, `#/${view}`));
      const [failure] = await page.getByRole("alert").allTextContents();
      if (failure) throw new Error(`${view}: ${failure}`);
    }
  }
  const { project_notes } = stage.call("server_info", {}).storage_stats;
  const { checked } = stage.call("stale_notes", { limit: 200 });
  console.log(`${project_notes} notes, ${checked} moored; load average ${loadavg()[0].toFixed(1)}`);
  for (const [at, view] of views.entries()) {
    const median = times[at].sort((a, b) => a - b)[ROUNDS >> 1];
    console.log(
      `${view.padEnd(28)} median ${median.toFixed(0).padStart(5)} ms, best ${times[at][0].toFixed(0).padStart(5)} ms`,
    );
  }
} finally {
  await stage.close();
}
