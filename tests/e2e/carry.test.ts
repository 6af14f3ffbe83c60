// `snap eval carry run`, in each real client.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { frameHashes } from "./harness/clients.ts";
import { World } from "./harness/world.ts";

const FIXTURES = join(import.meta.dirname, "../../fixtures");
const MODELS = { claude: "claude-fable-5-2", codex: "gpt-5.5", pi: "claude-opus-4-8" };
const SETTING = "client_max_body_size 2m";

interface Row {
  kind: string;
  arm: string;
  lookups: number;
  unaided: { right: number };
  answers: { right: number };
}

for (const [client, model] of Object.entries(MODELS)) {
  test(`${client} reads an arm with intact frames, and its lookups are counted`, async (context) => {
    const world = await World.create(context);
    const inputs = ["items.json", "summary.md", "draft.md"].map(
      (name) => `--${name.split(".")[0]}=${join(FIXTURES, "carry", name)}`,
    );
    await world.snap("eval", "carry", "make", join(FIXTURES, "sample.jsonl"), "-o", "t", "--model", model, ...inputs);
    const grep = { name: client === "claude" ? "mcp__snap__grep" : "grep", input: { pattern: "max_body", item: 3 } };
    world.provider.script = ({ latest }) => {
      if (latest.includes("You may now look up")) return { call: grep };
      const answer = latest.includes(SETTING) ? "2m" : "1m";
      return { text: JSON.stringify({ 3: answer, 4: answer }) };
    };

    const { rows } = await world.snap<{ rows: Row[] }>(
      "eval",
      "carry",
      "run",
      "t",
      "--with",
      client,
      "--arms=snap,none",
    );
    const past = rows.filter((row) => row.kind === "past");
    assert.deepEqual(
      past.map((row) => [row.arm, row.unaided.right, row.answers.right, row.lookups]),
      [
        ["snap", 0, 1, 1],
        ["none", 0, 0, 0],
      ],
    );
    const { requests } = world.provider;
    const frames = frameHashes(join(world.project, "t/bundle"));
    assert.ok(frames.length >= 2);
    assert.deepEqual(requests[0]?.images, frames);
    assert.deepEqual(requests.at(-1)?.images, []);
  });
}
