// The plugin in Claude Code's terminal interface.

import assert from "node:assert/strict";
import { globSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { asksForDraft, assertChecked, draft, INVENTED, RULE, verdict } from "./drafts.ts";
import { assertCarries, bundleOf, findings, keptBundles, lease } from "./harness/clients.ts";
import type { Reply, Request } from "./harness/provider.ts";
import { Terminal } from "./harness/terminal.ts";
import { World } from "./harness/world.ts";

const TOOLS = "mcp__plugin_snap_snap";

/** An agent that studies a topic when told to, and writes a draft on the last one when asked. */
function agent(special: (request: Request) => Reply | undefined = () => undefined) {
  let topic = "";
  return (request: Request): Reply => {
    const studied = request.latest.match(/^Study (\w+)\./m)?.[1];
    topic = studied ?? topic;
    const usual = asksForDraft(request)
      ? draft(topic)
      : studied
        ? `${findings(topic, 2000)}\nStudied ${topic}.`
        : "Understood.";
    return { text: usual, ...special(request) };
  };
}

async function start(world: World, settings = "", model = "claude-fable-5-2"): Promise<Terminal> {
  world.write(".config/snapctx/settings.toml", settings);
  await world.snap("install", "claude");
  const options = ["--model", model, "--permission-mode", "default", "--allowedTools", `Bash,${TOOLS}`];
  const terminal = await Terminal.open(world, "claude", ...options);
  await terminal.ready("claude");
  return terminal;
}

async function study(terminal: Terminal, topic: string): Promise<void> {
  await terminal.send(`Study ${topic}. ${RULE}`);
  await terminal.shows(`Studied ${topic}.`);
}

/** Waits for the switch away from the session of the last request, and sends `text` in the fresh one. */
async function afterSwitch(world: World, terminal: Terminal, old: string | undefined, text: string): Promise<Request> {
  await terminal.shows(`The old session is ${old}`);
  await terminal.send(text);
  const request = await terminal.until("a request", () => world.provider.asked(text));
  assert.notEqual(request.session, old);
  return request;
}

function currentSession(world: World): string | undefined {
  return world.provider.requests.at(-1)?.session;
}

test("/snap twice keeps both histories and checked drafts, names a refused line, and the lookup tool gives an exact value", async (context) => {
  const world = await World.create(context);
  world.provider.script = agent((request) => {
    if (!request.latest.includes("Which lease?")) return undefined;
    return { call: { name: `${TOOLS}__grep`, input: { bundle: bundleOf(request), pattern: "billing worker 450 " } } };
  });
  const terminal = await start(world);
  const focus = `it's "$(touch pwned)" next`;

  await study(terminal, "billing");
  await terminal.send(`/snap ${focus}`);
  const first = await afterSwitch(world, terminal, currentSession(world), "Carry on.");
  assertCarries(first, bundleOf(first), "billing");
  assertChecked(first, "billing");
  assert.ok(first.text.includes(focus));
  assert.match(await terminal.screen(), new RegExp(`is refused.*${INVENTED}`));
  assert.deepEqual(readdirSync(world.project), []);

  await study(terminal, "search");
  await terminal.send("/snap");
  const second = await afterSwitch(world, terminal, first.session, "Which lease?");
  assertCarries(second, bundleOf(second), "billing");
  assert.equal(second.images[0], first.images[0]);
  assertChecked(second, "billing", "search");
  await terminal.until("the lookup's result", () => world.provider.asked(lease("billing")));
});

test("past the default threshold the switch is proposed, and made on a yes", async (context) => {
  const world = await World.create(context);
  world.provider.script = agent(({ latest }) => (latest.includes("Study") ? { promptTokens: 310_000 } : undefined));
  const terminal = await start(world);
  await terminal.send("Study billing.");
  await terminal.accept("Switch now?", "Not now");
  const request = await afterSwitch(world, terminal, currentSession(world), "Carry on.");
  assertCarries(request, bundleOf(request), "billing");
  assert.ok(request.text.includes(verdict("billing")));
});

test("a project's automatic switch waits for background work to end", async (context) => {
  const world = await World.create(context);
  const wait = { command: "until [ -e done ]; do sleep 0.2; done", run_in_background: true };
  world.provider.script = agent(({ latest, text }) => {
    if (latest.includes("Watch it.")) return { call: { name: "Bash", input: wait } };
    return text.includes("Watch it.") && !text.includes("[snap: bundle") ? { promptTokens: 120_000 } : undefined;
  });
  const terminal = await start(world, `[projects."${world.project}"]\nswitch = "auto"\nswitch_at = 100000\n`);
  await study(terminal, "billing");
  await terminal.send("Watch it.");
  await terminal.shows("so the switch waits for it");
  await terminal.send("/snap");
  await terminal.shows("nothing was changed: background work is running");
  assert.deepEqual(world.provider.requests.filter(asksForDraft), []);

  writeFileSync(join(world.project, "done"), "");
  const request = await afterSwitch(world, terminal, currentSession(world), "Carry on.");
  assertCarries(request, bundleOf(request), "billing");
});

test("/snap works as soon as the user has stopped a background shell", async (context) => {
  const world = await World.create(context);
  const wait = { command: "sleep 600", run_in_background: true };
  world.provider.script = agent(({ latest }) =>
    latest.includes("Watch it.") ? { call: { name: "Bash", input: wait } } : undefined,
  );
  const terminal = await start(world);
  await study(terminal, "billing");
  await terminal.send("Watch it.");
  await terminal.shows("1 shell still running");
  await terminal.send("/tasks");
  await terminal.shows("x to stop");
  await terminal.repeat("the shell to be stopped", (screen) => !screen.includes("x to stop"), "x");
  await terminal.until("the shell to stop", async () => !(await terminal.screen()).includes("still running"));
  await terminal.send("/snap");
  await afterSwitch(world, terminal, currentSession(world), "Carry on.");
});

test("the plugin outlives the command that installed it, and says when its own copy is gone", async (context) => {
  const world = await World.create(context);
  world.provider.script = agent();
  // The copy then has a path that needs quotes.
  world.env.XDG_DATA_HOME = dirname(world.binary);
  const terminal = await start(world);
  rmSync(world.binary);
  await study(terminal, "billing");
  await terminal.send("/snap");
  await afterSwitch(world, terminal, currentSession(world), "Carry on.");

  const remedy = "is gone; run `snap install claude` again";
  rmSync(join(dirname(world.binary), "snapctx/bin/snap"));
  await terminal.idle();
  await terminal.send("/snap");
  await terminal.shows(remedy);
  await (await Terminal.open(world, "claude")).shows(remedy);
});

test("verdicts survive a built-in compaction in the middle of a turn", async (context) => {
  const world = await World.create(context);
  const said = `- ${verdict("billing")}. All are sound. ["billing worker 7 holds lease ${lease("billing", 7)}"]`;
  world.provider.script = agent(({ latest }) => {
    if (!latest.includes("Go deeper.") || world.provider.requests.length > 2) return undefined;
    return { text: said, call: { name: "Bash", input: { command: "echo deep" } }, promptTokens: 995_000 };
  });
  const terminal = await start(world);
  await study(terminal, "billing");
  await terminal.send("Go deeper.");

  const isCompacted = (request: Request) => request.text.includes("snap saved this session's whole history");
  const request = await terminal.until("a request after compaction", () => world.provider.requests.find(isCompacted));
  assert.ok(!request.text.includes(lease("billing")), "nothing was compacted");
  assert.match(request.text, new RegExp(`## Verdicts\\n[^#]*${verdict("billing")}`));
  const [bundle = ""] = keptBundles(world);
  assert.ok(request.text.includes(bundle));
  assert.match(await world.run(world.binary, "grep", bundle, lease("billing")), /worker 450/);

  await terminal.send("/snap");
  const fresh = await afterSwitch(world, terminal, request.session, "Carry on.");
  assertCarries(fresh, bundleOf(fresh), "billing");
});

test("the eye test is offered once to a model on large type, and its frames arrive as PNGs", async (context) => {
  const world = await World.create(context);
  world.provider.script = agent(({ latest }) => {
    if (!latest.includes("take snap's eye test")) return undefined;
    return { text: "Testing.", call: { name: `${TOOLS}__eye_test`, input: { model: "claude-opus-5-6" } } };
  });
  const terminal = await start(world, "", "claude-opus-5-6");
  await study(terminal, "billing");
  await terminal.send("/snap");
  await terminal.accept("eye test", "Not now");
  const first = await afterSwitch(world, terminal, currentSession(world), "Carry on.");
  const sheet = world.provider.asked("Read the frames by eye alone");
  assert.equal(sheet?.images.length, 1);
  assert.ok(!JSON.stringify(sheet.body).includes("image/jpeg"));
  assert.doesNotMatch(first.text.split("[snap: handoff]").at(-1) ?? "", /eye test/);

  await terminal.send("/snap");
  await afterSwitch(world, terminal, first.session, "Carry on again.");
});

test("when snap fails the user sees why, and the session goes on", async (context) => {
  const world = await World.create(context);
  world.provider.script = agent();
  const terminal = await start(world);
  await study(terminal, "billing");
  const session = currentSession(world);
  world.write(".local/share/snapctx/bundles", "a file where the folder belongs");
  await terminal.send("/snap");
  await terminal.shows("nothing was changed: error: cannot");
  await terminal.send("Carry on.");
  const request = await terminal.until("a request", () => world.provider.asked("Carry on."));
  assert.equal(request.session, session);
  assert.ok(request.text.includes(lease("billing")));
});

test("when snap fails at a compaction, the model still learns that the frames are gone", async (context) => {
  const world = await World.create(context);
  world.provider.script = agent();
  const terminal = await start(world);
  await study(terminal, "billing");
  world.write(".local/share/snapctx/bundles", "a file where the folder belongs");
  await terminal.send("/compact");
  await terminal.shows("Compacted");
  await terminal.send("Carry on.");
  const request = await terminal.until("a request", () => world.provider.asked("Carry on."));
  assert.match(request.text, /frames of earlier turns are gone/);
  assert.doesNotMatch(request.text, /snap saved this session's whole history/);
});

test("the plugin passes the client's validation, and type-checks against its declarations", async (context) => {
  const world = await World.create(context);
  await world.snap("install", "claude");
  const plugin = join(world.home, ".claude/skills/snap");
  await world.run("claude", "plugin", "validate", plugin);
  // This command writes out the declarations of the installed version.
  await world.run("claude", "-p", "/plugin-authoring");
  const [declarations] = globSync(join(world.root, "tmp/**/claude-code.d.ts"));
  assert.ok(declarations);
  const options = ["--strict", "--noUncheckedIndexedAccess", "--noEmit", "--skipLibCheck", "--lib", "es2023"];
  await world.run("tsc", ...options, declarations, join(plugin, "hooks/register.ts"));
});
