// What the flows share: a small project of its own for each test.

import assert from "node:assert/strict";
import { after, afterEach, beforeEach, describe } from "node:test";
import { Stage } from "../stage.mjs";

const CART = `RETRIES = 3
TIMEOUT = 30


def tax(amount):
    return amount * 2


def total(items):
    count = len(items)
    print(count)
    return tax(sum(items))


def refund(order):
    ledger = order.ledger
    return ledger.reverse(order.payment)
`;

/** Gives a suite that runs `tests` with a stage that is in a new repository for each. */
export function flows(name, tests) {
  return () =>
    describe(name, { concurrency: 1 }, () => {
      const stage = new Stage("unused");
      let count = 0;
      beforeEach(() => {
        stage.begin(`shop${++count}`);
        stage.write("cart.py", CART);
        stage.commit(`Begin shop ${count}`);
      });
      afterEach(async () => {
        await stage.clear();
        assert.deepEqual(stage.faults.splice(0), []);
      });
      after(() => stage.close());
      tests(stage);
    });
}

/** Two notes, which a commit then contradicts. The one on retries is the newer, and so the first. */
export function contradicted(stage) {
  const timeout = stage.remember("Timeout", "`TIMEOUT` is 30 seconds.");
  const retries = stage.remember("Retries", "`RETRIES` is 3.", { tags: ["a,b"] });
  stage.replace("cart.py", "RETRIES = 3\nTIMEOUT = 30", "RETRIES = 5\nTIMEOUT = 60");
  stage.commit("Try harder");
  return { retries, timeout };
}

/** Stores many notes in one call, and gives their ids. */
export function many(stage, count, note) {
  const batch = Array.from({ length: count }, (_, at) => ({
    tool: "remember_note",
    args: { kind: "fact", ...note(at) },
  }));
  return stage.call("m3_call", { batch }).batch.map((it) => it.result.item.item_id);
}

export const title = (page, text) => page.locator("article .title", { hasText: text }).waitFor();
export const alert = (page, text) =>
  page.getByRole("alert").filter({ hasText: text }).first().waitFor();
export const textField = (page) => page.getByLabel("Text", { exact: true });
