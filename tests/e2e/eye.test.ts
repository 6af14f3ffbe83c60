// The eye test through each real client, and its offer on a terminal.

import assert from "node:assert/strict";
import { globSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { shown } from "./drafts.ts";
import { bundleOf, type Client, findings, frameHashes, prompt } from "./harness/clients.ts";
import type { Reply, Request } from "./harness/provider.ts";
import { Terminal } from "./harness/terminal.ts";
import { World } from "./harness/world.ts";

const MODELS: Record<Client, string> = { claude: "claude-opus-5-6", codex: "gpt-6.3-astra", pi: "claude-opus-5-6" };
const OFFER = "Take the eye test now?";

interface Outcome {
  model: string;
  profile: string | null;
  results: { profile: string; right: number; asked: number }[];
}

interface Key {
  profile: string;
  questions: { text: string; expected: string[] }[];
}

const isPage = (request: Request) => request.text.includes("This is a reading test");

/** A world in which no model has been tested. */
async function untested(context: TestContext): Promise<World> {
  const world = await World.create(context);
  rmSync(join(world.home, ".config/snapctx/settings.toml"));
  world.provider.isWanted = isPage;
  return world;
}

/** A reader of the profiles in `reads`. It finds its page's key by the frames' bytes, so it needs them intact. */
function reader(world: World, pages: string, reads: string[]): (request: Request) => Reply {
  return (request) => {
    const isShown = (folder: string) => String(frameHashes(join(folder, "reader"))) === String(request.images);
    const folder = globSync(join(world.project, pages)).find(isShown);
    if (!folder) return { text: "These frames are not those that were drawn." };
    const key: Key = JSON.parse(readFileSync(join(folder, "key.json"), "utf8"));
    const answer = ({ expected }: Key["questions"][0], at: number) => [
      at + 1,
      reads.includes(key.profile) || at % 4 > 0 ? expected[0] : "misread",
    ];
    return { text: JSON.stringify(Object.fromEntries(key.questions.map(answer))) };
  };
}

function assertHasNoTools({ body }: Request): void {
  // Codex lists tools among the input as well.
  const listed = ((body.input ?? []) as { tools?: unknown[] }[]).flatMap((item) => item.tools ?? []);
  assert.deepEqual([...((body.tools ?? []) as unknown[]), ...listed], []);
}

async function reading(world: World, model: string): Promise<string> {
  const [known] = await world.snap<{ profile: string; misreads: boolean }[]>("models", model);
  return known?.misreads ? "misreads" : String(known?.profile);
}

for (const [client, model] of Object.entries(MODELS)) {
  test(`through ${client}, a model climbs to the densest type that it reads, on intact frames and with no tool`, async (context) => {
    const world = await untested(context);
    world.provider.script = reader(world, "pages/*", ["large", "medium", "balanced"]);
    const outcome = await world.snap<Outcome>("eval", "run", "--with", client, "--model", model, "--keep", "pages");
    assert.deepEqual(
      outcome.results.map(({ profile, right, asked }) => `${profile} ${right}/${asked}`),
      ["medium 32/32", "balanced 32/32", "dense 24/32"],
    );
    assert.equal(await reading(world, model), "balanced");
    assert.equal(world.provider.requests.length, 3);
    for (const [at, request] of world.provider.requests.entries()) {
      assertHasNoTools(request);
      assert.equal(request.model, model);
      assert.equal(request.images.length, 1);
      assert.deepEqual(request.images, frameHashes(join(world.project, `pages/${at + 1}/reader`)));
    }
    assert.deepEqual(globSync(".{claude,codex,pi}/**/*.jsonl", { cwd: world.home }), []);
  });

  test(`through ${client}, a model that fails large is told so and gets no frames`, async (context) => {
    const world = await untested(context);
    world.provider.script = reader(world, "pages/*", []);
    const printed = await shown(world, "eval", "run", "--with", client, "--model", model, "--keep", "pages");
    assert.match(printed, /24 of 32 .* `medium`.*24 of 32 .* `large`/s);
    assert.match(printed, /misreads even `large`/);
    assert.equal(await reading(world, model), "misreads");
  });

  test(`through ${client}, a test's folder is answered, and its full-size frames arrive intact`, async (context) => {
    const world = await untested(context);
    await world.snap("eval", "make", "--model", model, "--profile", "large", "-o", "test");
    world.provider.script = reader(world, "test", ["large"]);
    await world.snap("eval", "run", "test", "--with", client, "--no-control");
    world.provider.requests.forEach(assertHasNoTools);
    const score = await world.snap<{ advice: { profile: string } }>("eval", "score", "test");
    assert.equal(score.advice.profile, "large");
  });
}

test("on a terminal, run offers the test once, and Enter spends nothing", async (context) => {
  const world = await untested(context);
  const first = await Terminal.open(world, world.binary, "run", "--", "claude", "--model", MODELS.claude);
  await first.shows(OFFER);
  assert.match(await first.screen(), /at most \d+ requests, [\d,]+ tokens in and [\d,]+ out, \$\d/);
  await first.press("Enter");
  await first.ready("claude");
  await first.close();
  const second = await Terminal.open(world, world.binary, "run", "--", "claude");
  await second.ready("claude");
  assert.deepEqual(world.provider.requests, []);
  assert.equal(await reading(world, MODELS.claude), "large");
});

test("on a terminal, resume offers the test, and the fresh session gets what it found", async (context) => {
  const world = await untested(context);
  world.provider.script = (request) => ({ text: isPage(request) ? '{"1": "a guess"}' : findings("billing") });
  await prompt(world, "claude", "Study billing.");
  const unattended = await world.snap<{ bundle: string }>("resume", "--no-launch");
  assert.ok(frameHashes(unattended.bundle).length > 0 && !world.provider.requests.some(isPage));

  const terminal = await Terminal.open(world, world.binary, "resume", unattended.bundle);
  await terminal.shows(OFFER);
  await terminal.press("y", "Enter");
  await terminal.shows("Review the handoff");
  assert.match(await terminal.screen(), /misreads even `large`/);
  await terminal.press("Enter");
  await terminal.ready("claude");
  await terminal.send("Carry on.");
  const request = await terminal.until("a request", () => world.provider.asked("Carry on."));
  assert.deepEqual([request.images, frameHashes(bundleOf(request))], [[], []]);
});
