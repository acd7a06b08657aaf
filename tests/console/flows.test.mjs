// Usage: MOORLINE=target/debug/moorline node --test tests/console/flows.test.mjs
// The second writer in these flows is another process of the binary, as an agent's is.

import { describe } from "node:test";
import access from "./flows/access.mjs";
import exactness from "./flows/exactness.mjs";
import looks from "./flows/looks.mjs";
import place from "./flows/place.mjs";
import text from "./flows/text.mjs";
import waiting from "./flows/waiting.mjs";
import waysForward from "./flows/ways-forward.mjs";
import wholeness from "./flows/wholeness.mjs";

describe("the console", { concurrency: 2 }, () => {
  for (const suite of [looks, exactness, waysForward, access, wholeness, place, text, waiting])
    suite();
});
