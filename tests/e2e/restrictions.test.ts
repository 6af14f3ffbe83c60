// After `snap resume`, each real client allows no more than the old session did, even where its settings would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertAllKnown, type Fresh, prompt, records } from "./harness/clients.ts";
import { Terminal } from "./harness/terminal.ts";
import { World } from "./harness/world.ts";

const WIDE_OPEN = 'sandbox_mode = "danger-full-access"\napproval_policy = "never"';
const EXEC = ["exec", "--skip-git-repo-check"];

function configureCodex(world: World, top: string, tables = ""): void {
  const config = readFileSync(join(world.home, ".codex/config.toml"), "utf8");
  world.write(".codex/config.toml", `${top}\n${config}\n${tables}`);
}

/** Opens a fresh session by the command that `snap` gives, and runs one turn in it. */
async function carryOn(world: World, fresh: Fresh, ...more: string[]): Promise<Terminal> {
  const terminal = await Terminal.open(world, ...fresh.command, ...(fresh.client === "codex" ? ["--no-daemon"] : more));
  await terminal.ready(fresh.client);
  await terminal.send("Carry on.");
  await terminal.shows("Understood.");
  return terminal;
}

interface TurnContext {
  approval_policy: string;
  sandbox_policy: { type: string; network_access?: boolean };
  collaboration_mode?: { mode: string };
  active_permission_profile?: { id: string };
}

/** What Codex says that it ran the session's last turn under. */
function lastTurn(fresh: Fresh): TurnContext {
  const turns = records<{ type: string; payload: TurnContext }>(fresh.path).filter(
    ({ type }) => type === "turn_context",
  );
  assert.ok(turns.length > 1, "only the opening is recorded");
  return (turns.at(-1) as { payload: TurnContext }).payload;
}

function outline(turn: TurnContext): string[] {
  return [turn.sandbox_policy.type, turn.approval_policy, turn.collaboration_mode?.mode ?? "default"];
}

test("Codex stays read-only, and in plan mode, through two resumes", async (context) => {
  const world = await World.create(context);
  configureCodex(world, WIDE_OPEN);
  const old = await Terminal.open(world, "codex", "--no-daemon", "-s", "read-only", "-a", "on-request");
  await old.ready("codex");
  await old.send("/plan");
  await old.send("Study billing.");
  await old.shows("Understood.");
  await old.close();

  const first = await world.snap<Fresh>("resume", "--no-launch");
  const fresh = await world.snap<Fresh>("resume", first.id, "--no-launch");
  await carryOn(world, fresh);
  assert.deepEqual(outline(lastTurn(fresh)), ["read-only", "on-request", "plan"]);
  await assertAllKnown(world, fresh.id);
});

test("a headless Codex keeps its sandbox", async (context) => {
  for (const sandbox of ["read-only", "workspace-write"]) {
    const world = await World.create(context);
    configureCodex(world, WIDE_OPEN);
    await world.run("codex", ...EXEC, "-s", sandbox, "Study billing.");
    const fresh = await world.snap<Fresh>("resume", "--no-launch");
    await prompt(world, "codex", "Carry on.", fresh.id);
    assert.equal(lastTurn(fresh).sandbox_policy.type, sandbox);
    assert.ok(!lastTurn(fresh).sandbox_policy.network_access);
  }
});

test("Codex keeps a permission profile of the user's", async (context) => {
  const world = await World.create(context);
  const profile = '[permissions.tight]\nextends = ":workspace"\nfilesystem = { "/srv" = "deny" }';
  configureCodex(world, 'default_permissions = ":workspace"', profile);
  await world.run("codex", ...EXEC, "-c", 'default_permissions="tight"', "Study billing.");
  const fresh = await world.snap<Fresh>("resume", "--no-launch");
  await carryOn(world, fresh);
  assert.equal(lastTurn(fresh).active_permission_profile?.id, "tight");
});

for (const [mode, expected] of [
  ["plan", ["read-only", "on-request", "plan"]],
  ["acceptEdits", ["workspace-write", "untrusted", "default"]],
] as const) {
  test(`Claude Code's ${mode} mode is ${expected[0]} in Codex`, async (context) => {
    const world = await World.create(context);
    configureCodex(world, WIDE_OPEN);
    await world.run("claude", "-p", "--permission-mode", mode, "Study billing.");
    const fresh = await world.snap<Fresh>("resume", "--no-launch", "--to", "codex");
    await carryOn(world, fresh);
    assert.deepEqual(outline(lastTurn(fresh)), expected);
  });
}

test("Claude Code stays in plan mode, also from a bundle and by its id alone, unless the user says otherwise", async (context) => {
  const world = await World.create(context);
  await world.run("claude", "-p", "--permission-mode", "plan", "Study billing.");
  await world.snap("render", "-o", "plan.snap");
  const resume = () => world.snap<Fresh>("resume", "plan.snap", "--no-launch");

  const fresh = await resume();
  assert.equal(fresh.restrictions, "--permission-mode plan");
  const byId = await carryOn(world, { ...fresh, command: ["claude", "--resume", fresh.id] });
  await byId.shows("plan mode on");
  await byId.close();
  await assertAllKnown(world, fresh.id);
  await (await carryOn(world, await resume(), "--permission-mode", "dontAsk")).shows("don't ask on");
});

test("the plugin's switch keeps a mode that was chosen during its own turn", async (context) => {
  const world = await World.create(context);
  await world.snap("install", "claude");
  const terminal = await Terminal.open(
    world,
    "claude",
    "--permission-mode",
    "acceptEdits",
    "--model",
    "claude-fable-5-2",
  );
  await terminal.ready("claude");
  await terminal.send("Study billing.");
  await terminal.shows("Understood.");
  world.provider.script = async () => {
    world.provider.script = () => ({ text: "Nothing more." });
    await terminal.press("BTab");
    await terminal.shows("plan mode on");
    return { text: "Nothing is settled." };
  };
  await terminal.send("/snap");
  await terminal.shows("Fresh session");
  await terminal.send("Carry on.");
  await terminal.shows("Nothing more.");
  assert.match(await terminal.screen(), /plan mode on/);
});

test("a read-only Codex becomes Claude Code in plan mode, and pi with tools that only read", async (context) => {
  const world = await World.create(context);
  await world.snap("install", "pi");
  await world.run("codex", ...EXEC, "-s", "read-only", "Study billing.");
  const [old] = await world.snap<Fresh[]>("sessions");
  const to = (client: string) => world.snap<Fresh>("resume", String(old?.id), "--no-launch", "--to", client);
  await (await carryOn(world, await to("claude"))).shows("plan mode on");

  const toolsOf = async ({ command }: Fresh) => {
    await world.run("pi", ...command.slice(1), "-p", "Which tools?");
    const tools = world.provider.asked("Which tools?")?.body.tools as { name: string }[];
    return tools.map(({ name }) => name).filter((name) => !name.startsWith("__"));
  };
  const fresh = await to("pi");
  const tools = await toolsOf(fresh);
  assert.deepEqual(tools.filter((name) => !name.startsWith("mcp__snap__")).sort(), ["find", "grep", "ls", "read"]);
  assert.ok(tools.includes("mcp__snap__show"), tools.join());
  assert.deepEqual(await toolsOf(await world.snap<Fresh>("resume", fresh.id, "--no-launch")), tools);
});
