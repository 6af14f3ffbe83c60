// What `snap install codex` adds: the notice, the skill and the lookup tools.

import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { asksForDraft, assertChecked, draft, INVENTED, RULE, shown } from "./drafts.ts";
import { bundleOf, type Fresh, findings, lease, prompt } from "./harness/clients.ts";
import { Terminal } from "./harness/terminal.ts";
import { World } from "./harness/world.ts";

/** Installs, starts Codex and trusts the hooks. */
async function start(world: World, ...options: string[]): Promise<Terminal> {
  await world.snap("install", "codex");
  const terminal = await Terminal.open(world, "codex", "--no-daemon", ...options);
  await terminal.shows("Trust all");
  await terminal.confirm("the hook to be trusted", (screen) => !screen.includes("Trust all"), "2");
  await terminal.ready("codex");
  return terminal;
}

test("once its hook is trusted Codex shows the notice at the threshold, and uninstall leaves it working", async (context) => {
  const world = await World.create(context);
  world.provider.script = () => ({ text: findings("billing", 20), promptTokens: 170_000 });
  const terminal = await start(world);
  await terminal.send("Study billing.");
  await terminal.shows("The context holds 170k tokens");

  await world.snap("uninstall", "codex");
  assert.doesNotMatch(readFileSync(join(world.home, ".codex/config.toml"), "utf8"), /mcp_servers|hooks\.Stop/);
  await prompt(world, "codex", "Still there?");
});

test("the notice names a background terminal while it runs, and a hook whose program is gone says so", async (context) => {
  const world = await World.create(context);
  const call = { name: "exec_command", input: { cmd: "sleep 600", yield_time_ms: 300 } };
  world.provider.script = ({ latest }) =>
    latest.includes("Watch it.") ? { call } : { text: "Understood.", promptTokens: 170_000 };
  // The copy then has a path that needs quotes.
  world.env.XDG_DATA_HOME = dirname(world.binary);
  const terminal = await start(world, "--sandbox", "danger-full-access");
  const count = async (text: string) => (await terminal.screen()).split(text).length - 1;
  rmSync(world.binary);
  await terminal.send("Watch it.");
  await terminal.shows("A background terminal is running");
  await terminal.idle();
  await terminal.send("/stop");
  await terminal.until("the terminal to stop", async () => (await count("/ps to view")) === 0);
  await terminal.send("Carry on.");
  await terminal.until("a second notice", async () => (await count("The context holds 170k")) === 2);
  assert.equal(await count("A background terminal is running"), 1);

  rmSync(join(dirname(world.binary), "snapctx/bin/snap"));
  await terminal.idle();
  await terminal.send("Still there?");
  await terminal.shows("run snap install codex again");
});

test("the skill asks for a draft, resume checks it, and a fresh session looks up an exact value", async (context) => {
  const world = await World.create(context);
  world.provider.script = (request) => {
    if (asksForDraft(request)) return { text: `${draft("billing")}\n\nLeave Codex and run \`snap resume ID\`.` };
    if (!request.latest.includes("Which lease?"))
      return { text: request.latest.includes("Study") ? findings("billing") : "Done." };
    const input = { bundle: bundleOf(request), pattern: "billing worker 450 " };
    return { call: { namespace: "mcp__snap", name: "grep", input } };
  };
  await world.snap("install", "codex");
  await prompt(world, "codex", `Study billing. ${RULE}`);
  const [session] = await world.snap<{ id: string }[]>("sessions");
  await prompt(world, "codex", "$snap now", session?.id);

  const printed = await shown(world, "resume", "--no-launch", "--model", "gpt-5.5", "--images", "always");
  assert.match(printed, new RegExp(`is refused.*${INVENTED}`));
  const [fresh] = await world.snap<Fresh[]>("sessions");
  assert.ok(fresh);
  await world.run("codex", "exec", "--skip-git-repo-check", "-m", "gpt-5.5", "resume", fresh.id, "Which lease?");
  assert.ok(world.provider.asked(lease("billing")), world.provider.requests.at(-1)?.latest);
  const request = world.provider.asked("Which lease?");
  assert.ok(request);
  assertChecked(request, "billing");
});

test("making a session does not mark the project as trusted", async (context) => {
  const world = await World.create(context);
  await prompt(world, "claude", "Study billing.");
  await world.run("git", "init");
  const path = join(world.home, ".codex/config.toml");
  const config = `sandbox_mode = "workspace-write"\n${readFileSync(path, "utf8").split("[projects.")[0]}`;
  writeFileSync(path, config);
  await world.snap("resume", "--to", "codex", "--no-launch");
  assert.equal(readFileSync(path, "utf8"), config);
});
