// The examples of docs/frameworks.md.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { objects } from "../e2e/harness/strict/dialect.ts";
import { here, history, record, runLoop } from "./loop.ts";

for (const file of ["with_agents_sdk.py", "with_langchain.py", "with_pydantic_ai.py", "with_ai_sdk.ts"]) {
  test(`${file} has a cut, an exact lookup and a stable prefix`, async (t) => {
    await runLoop(t, `examples/${file}`);
  });
}

test("so has with_litellm.py, whose cache marks stay beside the record's", async (t) => {
  const marks = (value: unknown) => objects(value).filter((part) => part.cache_control).length;
  for (const asked of await runLoop(t, "examples/with_litellm.py")) {
    assert.deepEqual([marks(history(asked)[0]), marks(history(asked).at(-1))], [1, 1]);
    assert.ok(marks(asked.body) <= 4 && (!asked.images || marks(record(asked)) > 0));
  }
});

test("the page quotes each example, and quotes only code that is run", () => {
  const page = readFileSync(here("../../docs/frameworks.md"), "utf8");
  const examples = readdirSync(here("examples")).filter((name) => name.startsWith("with_"));
  const sources = examples.map((name) => readFileSync(here(`examples/${name}`), "utf8"));
  const blocks = [...page.matchAll(/```(?:python|ts)\n([^`]*)```/g)].map((found) => found[1] ?? "");
  const quoted = blocks.map((block) => examples[sources.findIndex((source) => source.includes(block))]);
  assert.deepEqual(quoted.sort(), examples.sort());
});
