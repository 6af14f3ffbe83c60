// The extension that replaces pi's compaction.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { asksForDraft, assertChecked, draft, INVENTED, RULE } from "./drafts.ts";
import { assertCarries, bundleOf, findings, lease, prompt } from "./harness/clients.ts";
import { Terminal } from "./harness/terminal.ts";
import { World } from "./harness/world.ts";

/** Two long turns, since pi keeps the most recent one as it is. The second fills `promptTokens`. */
async function work(world: World, promptTokens: number): Promise<string> {
  world.provider.script = (request) => {
    const { latest } = request;
    if (latest.includes("Which lease?")) {
      return {
        call: { name: "mcp__snap__grep", input: { bundle: bundleOf(request), pattern: "billing worker 450 " } },
      };
    }
    if (asksForDraft(request)) return { text: draft("billing") };
    if (latest.includes("Study search.")) return { text: findings("search", 1500), promptTokens };
    return { text: latest.includes("Study billing.") ? findings("billing") : "Understood." };
  };
  world.write(".pi/agent/settings.json", { defaultProvider: "anthropic", defaultModel: "claude-fable-5-2" });
  await world.snap("install", "pi");
  await prompt(world, "pi", `Study billing. ${RULE}`);
  const [session] = await world.snap<{ id: string }[]>("sessions");
  assert.ok(session);
  return session.id;
}

test("automatic compaction becomes the bundle, with no summary request, and lookups work", async (context) => {
  const world = await World.create(context);
  const session = await work(world, 995_000);
  await prompt(world, "pi", "Study search.", session);
  for (const text of ["Carry on.", "Which lease?"]) {
    const request = await prompt(world, "pi", text, session);
    assertCarries(request, bundleOf(request), "billing");
  }
  assert.equal(world.provider.asides, 0);
  assert.ok(world.provider.asked(lease("billing")));
});

test("/snap asks for a draft, compacts, and names a refused line", async (context) => {
  const world = await World.create(context);
  const session = await work(world, 1000);
  await prompt(world, "pi", "Study search.", session);
  const terminal = await Terminal.open(world, "pi", "--session", session);
  await terminal.ready("pi");
  await terminal.send("/snap the retry path");
  await terminal.shows("Compacted from");
  await terminal.until("the refusal", async () => new RegExp(`is refused.*${INVENTED}`).test(await terminal.screen()));
  await terminal.send("Carry on.");
  const request = await terminal.until("a request", () => world.provider.asked("Carry on."));
  assertCarries(request, bundleOf(request), "billing");
  assertChecked(request, "billing");
  assert.match(request.text, /the retry path/);
});

test("when snap fails the user sees why, and pi summarises as usual", async (context) => {
  const world = await World.create(context);
  const session = await work(world, 995_000);
  world.write(".local/share/snapctx/bundles", "a file where the folder belongs");
  const shown = await world.run("sh", "-c", 'pi -p --session "$0" "Study search." "Carry on." 2>&1', session);
  assert.match(shown, /snap: pi will summarise instead: error: cannot/);
  assert.match(world.provider.asked("Carry on.")?.text ?? "", /An aside.*frames of earlier turns are gone/s);
});

test("with its program gone, the extension says to install again", async (context) => {
  const world = await World.create(context);
  const session = await work(world, 995_000);
  rmSync(join(world.home, ".local/share/snapctx/bin/snap"));
  const shown = await world.run("sh", "-c", 'pi -p --session "$0" "Study search." "Carry on." 2>&1', session);
  assert.match(shown, /^snap: \S+ is gone; run `snap install pi` again/m);
  assert.match(shown, /pi will summarise instead: \S+ is gone/);
});
