// After `snap resume`, each real client sends the whole bundle, and goes on sending it.

import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { assertCarries, bundleOf, type Client, type Fresh, findings, lease, prompt } from "./harness/clients.ts";
import { Terminal } from "./harness/terminal.ts";
import { World } from "./harness/world.ts";

const GOAL = "Find out why the billing workers stall. Never restart the queue.";

async function workIn(world: World, client: Client): Promise<string> {
  world.provider.script = () => ({ text: findings("billing") });
  await prompt(world, client, GOAL);
  world.provider.script = () => ({ text: "Understood." });
  const [session] = await world.snap<{ path: string; client: string }[]>("sessions");
  assert.equal(session?.client, client);
  return session.path;
}

const ROUTES: [Client, Client][] = [
  ["claude", "claude"],
  ["codex", "codex"],
  ["pi", "pi"],
  ["claude", "codex"],
  ["codex", "claude"],
  ["claude", "pi"],
];

for (const [from, to] of ROUTES) {
  test(`${from} to ${to}: two requests carry every frame and the handoff`, async (context) => {
    const world = await World.create(context);
    const old = await workIn(world, from);
    const before = readFileSync(old);

    const fresh = await world.snap<Fresh>("resume", "--to", to, "--no-launch");
    for (const text of ["Carry on.", "And once more."]) {
      assertCarries(await prompt(world, to, text, fresh.id), fresh.bundle, "billing");
    }
    assert.deepEqual(readFileSync(old), before);
    assert.equal((await world.snap<Fresh[]>("sessions"))[0]?.title, fresh.title);

    // A second pass starts from source: the new session's bundle still has the first one's turns.
    const again = await world.snap<Fresh>("resume", fresh.id, "--no-launch");
    assert.match(await world.run(world.binary, "grep", again.bundle, lease("billing")), /worker 450/);
    assert.match(await world.run(world.binary, "grep", again.bundle, "And once more"), /:user:/);
    assert.equal(again.title, fresh.title);
  });
}

// Codex goes by its own settings unless it is given the model.
for (const client of ["claude", "pi"] as const) {
  test(`opened by its id alone, a session in ${client} runs the model that it was rendered for`, async (context) => {
    const world = await World.create(context);
    await world.run(client, "-p", "--model", "claude-fable-5-2", GOAL);
    const fresh = await world.snap<Fresh>("resume", "--no-launch");
    assert.equal((await prompt(world, client, "Carry on.", fresh.id)).model, "claude-fable-5-2");
  });
}

const LAUNCHES: [Client, string][] = [
  ["claude", "claude-fable-5-2"],
  ["codex", "gpt-6.1-sol"],
  ["pi", "claude-sonnet-4-6"],
];

for (const [client, model] of LAUNCHES) {
  test(`on a terminal, the handoff is edited and ${client} starts on the model that it was rendered for`, async (context) => {
    const world = await World.create(context);
    await workIn(world, "claude");
    const editor = world.write(
      "editor",
      "#!/bin/sh\nprintf '\\n## Notes\\n- Ask the night shift first.\\n' >> \"$1\"\n",
    );
    chmodSync(editor, 0o755);
    const options = ["--to", client, "--model", model, "--profile", "large", "--images", "always"];
    const extra = client === "codex" ? ["--", "--no-daemon"] : [];
    const terminal = await Terminal.open(world, `EDITOR=${editor}`, world.binary, "resume", ...options, ...extra);

    await terminal.shows("Review the handoff");
    await terminal.press("y", "Enter");
    await terminal.ready(client);
    await terminal.send("Carry on.");
    const request = await terminal.until("a request", () => world.provider.asked("Carry on."));
    assert.equal(request.model, model);
    assert.ok(request.text.includes("Ask the night shift first."));
    assertCarries(request, bundleOf(request), "billing");
  });
}
