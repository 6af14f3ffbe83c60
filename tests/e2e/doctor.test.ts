// `snap doctor` among the real clients.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { World } from "./harness/world.ts";

test("the pinned clients are the tested ones, fresh installs are sound, and no client's home changes", async (context) => {
  const world = await World.create(context);
  const clients = ["claude", "codex", "pi"];
  for (const client of clients) await world.snap("install", client);
  const files = () => readdirSync(world.home, { recursive: true }).filter((it) => /^\.(claude|codex|pi)/.test(`${it}`));
  const before = files();
  const { findings } = await world.snap<{ findings: { subject: string; message: string }[] }>("doctor");
  for (const client of clients) {
    const said = findings.filter(({ subject }) => subject === client).map(({ message }) => message);
    assert.match(said.join("; "), /as tested; up to date$/);
  }
  assert.deepEqual(files(), before);
});
