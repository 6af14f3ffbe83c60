// The providers' own SDKs, and the transports under them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { here, PYTHON, runLoop } from "./loop.ts";

for (const file of ["sdks.py", "sdks.ts"]) {
  for (const sdk of ["anthropic", "openai", "gemini"]) {
    test(`${file} ${sdk} has a cut, an exact lookup and a stable prefix`, async (t) => {
      await runLoop(t, file, sdk);
    });
  }
}

test("the Python transports pass their own tests", () => {
  const args = ["-B", "-m", "pytest", "--quiet", "-p", "no:cacheprovider", here("test_transport.py")];
  const { status, stdout } = spawnSync(PYTHON, args, { encoding: "utf8" });
  assert.equal(status, 0, stdout);
});
