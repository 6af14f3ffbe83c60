// What the real clients write when their history is not a straight line, and what `snap` makes of it.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertAllKnown, type Client, type Fresh, findings, lease, prompt } from "./harness/clients.ts";
import { Terminal } from "./harness/terminal.ts";
import { World } from "./harness/world.ts";

/** A client in a terminal, in which each prompt gets a reply that names it. */
async function start(world: World, client: Client, ...args: string[]) {
  world.provider.script = ({ latest }) => ({ text: `Done with ${latest.match(/(?<=Do )step \w+/g)?.at(-1)}.` });
  const terminal = await Terminal.open(world, client, ...(client === "codex" ? ["--no-daemon"] : []), ...args);
  await terminal.ready(client);
  const say = async (step: string) => {
    await terminal.send(`Do step ${step}`);
    await terminal.shows(`Done with step ${step}.`);
    await terminal.idle();
  };
  return { terminal, say };
}

/** The steps that a session's user turns ask for, once all of its records are known. */
async function steps(world: World, id: string | undefined): Promise<string[]> {
  const bundle = await assertAllKnown(world, String(id));
  const found = await world.run(world.binary, "grep", bundle, "Do step");
  return [...found.matchAll(/:user:.*Do step (\w+)/g)].map((match) => String(match[1]));
}

/** The newest session, once the client has written it. */
function saved(world: World, terminal: Terminal): Promise<Fresh> {
  return terminal.until("a saved session", async () => (await world.snap<Fresh[]>("sessions"))[0]);
}

test("a Codex fork has its parent's turns up to the fork", async (context) => {
  const world = await World.create(context);
  const { terminal, say } = await start(world, "codex");
  await say("one");
  const parent = await saved(world, terminal);
  await terminal.send("/fork");
  await terminal.shows("Fork created");
  await say("two");
  await terminal.close();
  await prompt(world, "codex", "Do step three", parent.id);

  const listed = await world.snap<Fresh[]>("sessions");
  assert.equal(listed.length, 2);
  assert.deepEqual(await steps(world, parent.id), ["one", "three"]);
  assert.deepEqual(await steps(world, listed.find(({ id }) => id !== parent.id)?.id), ["one", "two"]);
});

test("after two rewinds Codex's session is listed once, without what was taken back", async (context) => {
  const world = await World.create(context);
  const { terminal, say } = await start(world, "codex");
  await say("one");
  for (const [wrong, right] of [
    ["wrong", "two"],
    ["worse", "three"],
  ] as const) {
    await say(wrong);
    await terminal.press("Escape");
    await terminal.shows("esc again");
    await terminal.press("Escape");
    await terminal.confirm(
      "the rewind",
      (screen) => !screen.includes(`Done with step ${wrong}.`) && screen.includes("reverted"),
    );
    await terminal.discard(`Do step ${wrong}`);
    await say(right);
  }
  const files = readdirSync(join(world.home, ".codex/sessions"), { recursive: true, encoding: "utf8" });
  assert.equal(files.filter((name) => name.endsWith(".jsonl")).length, 3);
  const listed = await world.snap<Fresh[]>("sessions");
  assert.equal(listed.length, 1);
  assert.deepEqual(await steps(world, listed[0]?.id), ["one", "two", "three"]);
});

test("after two rewinds Claude Code's session is without what was taken back", async (context) => {
  const world = await World.create(context);
  const { terminal, say } = await start(world, "claude");
  await say("one");
  for (const [wrong, right] of [
    ["wrong", "two"],
    ["worse", "three"],
  ] as const) {
    await say(wrong);
    await terminal.send("/rewind");
    await terminal.shows("(current)");
    await terminal.press("Up");
    await terminal.confirm("the choices", (screen) => screen.includes("Restore conversation"));
    await terminal.accept("Restore conversation");
    await terminal.discard(`Do step ${wrong}`);
    await say(right);
  }
  await terminal.until("the last reply to be saved", async () =>
    (await steps(world, (await world.snap<Fresh[]>("sessions"))[0]?.id)).includes("three"),
  );
  assert.deepEqual(await steps(world, (await world.snap<Fresh[]>("sessions"))[0]?.id), ["one", "two", "three"]);
});

const SHELL_CALLS = {
  claude: { name: "Bash", input: { command: "echo hello" } },
  codex: { name: "exec_command", input: { cmd: "echo hello" } },
  pi: { name: "bash", input: { command: "echo hello" } },
};

for (const client of ["claude", "codex", "pi"] as const) {
  test(`a message typed in the middle of ${client}'s turn is the user's, once`, async (context) => {
    const world = await World.create(context);
    const { terminal } = await start(world, client, ...(client === "claude" ? ["--permission-mode", "manual"] : []));
    const answer = world.provider.script;
    let isTyped = false;
    world.provider.script = async (request) => {
      if (request.text.includes("Do step two")) return answer(request);
      await terminal.until("the message", () => isTyped);
      return { call: SHELL_CALLS[client] };
    };
    await terminal.send("Do step one");
    await terminal.until("the turn to start", () => world.provider.asked("Do step one"));
    await terminal.send("Do step two");
    isTyped = true;
    await terminal.shows("Done with step two.");
    const session = await saved(world, terminal);
    await terminal.until("the message to be saved", async () => (await steps(world, session.id)).length > 1);
    assert.deepEqual(await steps(world, session.id), ["one", "two"]);
  });
}

for (const trigger of ["manual", "automatic"]) {
  test(`after Codex's ${trigger} compaction the model has the handoff, and is told that the frames are gone`, async (context) => {
    const world = await World.create(context);
    await world.snap("install", "codex");
    world.provider.script = () => ({ text: findings("billing") });
    await prompt(world, "codex", "Study billing.");
    const fresh = await world.snap<Fresh>("resume", "--no-launch", "--images", "always", "--pin", "Spare the queue.");
    const { terminal, say } = await start(world, "codex", "--dangerously-bypass-hook-trust", "resume", fresh.id);
    const answer = world.provider.script;
    if (trigger === "automatic") {
      world.provider.script = async (request) => {
        world.provider.script = answer;
        return { ...(await answer(request)), promptTokens: 255_000 };
      };
    }
    await say("one");
    assert.ok(world.provider.asked("Do step one")?.images.length);
    if (trigger === "manual") {
      await terminal.send("/compact");
      await terminal.shows("Context compacted");
    }
    await say("two");

    const request = world.provider.asked("Do step two");
    assert.deepEqual(request?.images, []);
    const [, rescued, ...again] = request.text.split("frames of earlier turns are gone");
    assert.deepEqual(again, []);
    assert.match(String(rescued), /## Constraints[\s\S]*Spare the queue/);
    const bundle = String(rescued?.match(/ grep (\S+) PATTERN/)?.[1]);
    assert.match(await world.run(world.binary, "grep", bundle, lease("billing", 7)), /worker 7 /);
    await assertAllKnown(world, fresh.id);
  });
}
