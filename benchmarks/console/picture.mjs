// Takes the picture for the README, on a clone of https://github.com/pallets/flask.
// Usage: MOORLINE=BINARY node benchmarks/console/picture.mjs FLASK docs/console.png

import { resolve } from "node:path";
import { visit } from "../../tests/console/stage.mjs";
import { flask } from "./flask.mjs";

const [repository, path] = process.argv.slice(2);
const { stage, ids } = flask(resolve(repository));
try {
  const page = await stage.console({
    viewport: { width: 1360, height: 720 },
    deviceScaleFactor: 1.5,
  });
  await visit(page, `review?id=${ids.at(-1)}`);
  await page.locator(".culprit").waitFor();
  await page.screenshot({ path });
} finally {
  await stage.close();
}
