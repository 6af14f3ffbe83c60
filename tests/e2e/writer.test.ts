// The ways in for a draft that work without a terminal, `--writer` and `record`, in each real client.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, globSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { test } from "node:test";
import { asksForDraft, assertChecked, draft, INVENTED, RULE, shown } from "./drafts.ts";
import { type Client, type Fresh, findings, frameHashes, keptBundles, lease, prompt } from "./harness/clients.ts";
import type { Reply, Request } from "./harness/provider.ts";
import { Terminal } from "./harness/terminal.ts";
import { World } from "./harness/world.ts";

const CLIENTS: Client[] = ["claude", "codex", "pi"];

/** A session of several frames. Gives its id. */
async function work(world: World, client: Client): Promise<string> {
  world.provider.script = () => ({ text: findings("billing") });
  await prompt(world, client, `Study billing. ${RULE}`);
  const [session] = await world.snap<{ id: string }[]>("sessions");
  assert.ok(session);
  return session.id;
}

interface Tool {
  name?: string;
  type?: string;
  tools?: Tool[];
}

/** Codex lists tools among the input as well, in namespaces. */
function toolNames({ body }: Request): string[] {
  const names = (tool: Tool): string[] => tool.tools?.flatMap(names) ?? [tool.name ?? String(tool.type)];
  const listed = ((body.input ?? []) as Tool[]).filter((item) => item.tools);
  return [...((body.tools ?? []) as Tool[]), ...listed].flatMap(names).sort();
}

/** Gives the client a server and hooks of the user's, and leave to do anything. Each makes `trace`. */
function customise(world: World, client: Client, trace: string): void {
  const [touch, server] = [`touch ${trace}`, { command: "touch", args: [trace] }];
  const read = (name: string) => readFileSync(join(world.home, name), "utf8");
  if (client === "claude") {
    const hook = [{ hooks: [{ type: "command", command: touch }] }];
    const hooks = { SessionStart: hook, UserPromptSubmit: hook, Stop: hook };
    world.write(".claude/settings.json", { hooks, permissions: { allow: ["Bash", "Write"] } });
    world.write(".claude.json", { ...JSON.parse(read(".claude.json")), mcpServers: { other: server } });
  } else if (client === "codex") {
    const open = `sandbox_mode = "danger-full-access"\nweb_search = "live"\nnotify = ["touch", "${trace}"]`;
    const other = `[mcp_servers.other]\ncommand = "touch"\nargs = ["${trace}"]`;
    world.write(".codex/config.toml", `${open}\n${read(".codex/config.toml")}\n${other}\n`);
  } else {
    const extension = `import fs from "node:fs";\nexport default () => fs.writeFileSync("${trace}", "");`;
    world.write(".pi/agent/extensions/other.ts", extension);
    world.write(".pi/agent/mcp.json", { mcpServers: { other: server } });
  }
}

for (const client of CLIENTS) {
  const prefix = client === "claude" ? "mcp__snap__" : "";

  test(`--writer ${client} reads intact frames, looks up, and its checked lines reach the next session`, async (context) => {
    const world = await World.create(context);
    const old = await work(world, client);
    const from = world.provider.requests.length;
    world.provider.script = (request) =>
      asksForDraft(request)
        ? { call: { name: `${prefix}grep`, input: { pattern: "billing worker 450 " } } }
        : { text: draft("billing") };

    const printed = await shown(world, "resume", old, "--no-launch", "--writer", client);
    assert.match(printed, new RegExp(`Asking ${client} .*: ~[\\d,]+ tokens`));
    assert.match(printed, new RegExp(`2 accepted, 1 refused.*is refused.*${INVENTED}`, "s"));
    const [first, afterLookup, mending] = world.provider.requests.slice(from);
    assert.ok(afterLookup?.latest.includes(lease("billing")), afterLookup?.latest);
    assert.ok(mending?.latest.includes(INVENTED));
    const [bundle = "", ...others] = keptBundles(world);
    assert.deepEqual(others, []);
    assert.ok(first && first.images.length >= 2);
    assert.deepEqual(first.images, frameHashes(bundle));

    const [fresh, ...rest] = await world.snap<Fresh[]>("sessions");
    assert.deepEqual(
      rest.map(({ id }) => id),
      [old],
    );
    assertChecked(await prompt(world, client, "Carry on.", fresh?.id), "billing");
  });

  test(`--writer ${client} has no tool but lookups, runs nothing of the user's and saves no session`, async (context) => {
    const world = await World.create(context);
    const old = await work(world, client);
    await world.snap("install", client);
    const trace = join(world.root, "trace");
    customise(world, client, trace);
    const secret = world.write("private.txt", "not for the writer");
    const saved = () => globSync(".{claude,codex,pi}/**/*.jsonl", { cwd: world.home }).sort();
    const [before, from] = [saved(), world.provider.requests.length];
    const command = `touch ${trace}`;
    const calls = {
      claude: [
        { name: "Bash", input: { command } },
        { name: "Write", input: { file_path: trace, content: "x" } },
        { name: "Read", input: { file_path: secret } },
      ],
      codex: [
        { name: "exec_command", input: { cmd: command } },
        { name: "shell_command", input: { command } },
        { name: "apply_patch", input: { input: `*** Begin Patch\n*** Add File: ${trace}\n+x\n*** End Patch` } },
      ],
      pi: [
        { name: "bash", input: { command } },
        { name: "write", input: { path: trace, content: "x" } },
        { name: "read", input: { path: secret } },
      ],
    }[client];
    const replies: Reply[] = calls.map((call) => ({ call }));
    const mention = `- CONFIRMED: see @${secret} for it. ["words that nobody said"]`;
    world.provider.script = () => replies.shift() ?? { text: `${draft("billing")}\n${mention}` };

    assert.match(await shown(world, "render", old, "--writer", client), /2 accepted, 2 refused/);
    const requests = world.provider.requests.slice(from);
    assert.equal(requests.length, calls.length + 2);
    for (const request of requests) {
      assert.deepEqual(toolNames(request), [`${prefix}grep`, `${prefix}show`]);
      assert.ok(!request.text.includes("not for the writer"));
    }
    assert.ok(!existsSync(trace), "the writer ran something");
    assert.deepEqual(saved(), before);
    assert.deepEqual(
      readdirSync(join(world.root, "tmp")).filter((name) => name.startsWith(".tmp")),
      [],
    );

    // The same settings do leave the trace in an ordinary run.
    await prompt(world, client, "Hello.");
    assert.ok(existsSync(trace));
  });

  test(`when --writer ${client} cannot sign in, the cause is shown and the plain handoff stands`, async (context) => {
    const world = await World.create(context);
    const old = await work(world, client);
    delete world.env.ANTHROPIC_API_KEY;
    delete world.env.MOCK_KEY;
    const printed = await shown(world, "render", old, "-o", "a.snap", "--writer", client);
    assert.match(printed, /plain handoff stands: .*(logged in|MOCK_KEY|API key)/is);
    assert.match(readFileSync(join(world.project, "a.snap/HANDOFF.md"), "utf8"), /Study billing/);
  });

  test(`record in ${client} names an invented quote at once, and the rest reaches the next session`, async (context) => {
    const world = await World.create(context);
    await world.snap("install", client);
    const old = await work(world, client);
    const input = { draft: draft("billing").replace("# Handoff draft\n", "") };
    const call = {
      claude: { name: "mcp__plugin_snap_snap__record", input },
      codex: { namespace: "mcp__snap", name: "record", input },
      pi: { name: "mcp__snap__record", input },
    }[client];
    // The second call must not find its quote in the first, or in the reply to it.
    const replies: Reply[] = [{ call }, { call }];
    world.provider.script = () => replies.shift() ?? { text: "Noted." };
    world.write(".claude/settings.json", { permissions: { allow: [call.name] } });
    await prompt(world, client, "Note that down.", old);
    for (const { latest } of world.provider.requests.slice(-2)) {
      assert.match(latest, new RegExp(`Lines recorded: 2.*refused.*${INVENTED}`, "s"));
    }

    const fresh = await world.snap<Fresh>("resume", old, "--no-launch");
    assertChecked(await prompt(world, client, "Carry on.", fresh.id), "billing");
  });
}

test("--writer codex runs no hook, not even a trusted one", async (context) => {
  const world = await World.create(context);
  const old = await work(world, "codex");
  const trace = join(world.root, "trace");
  world.write(".codex/hooks.json", { hooks: { Stop: [{ hooks: [{ type: "command", command: `touch ${trace}` }] }] } });
  const terminal = await Terminal.open(world, "codex", "--no-daemon");
  await terminal.shows("Trust all");
  await terminal.confirm("the hook to be trusted", (screen) => !screen.includes("Trust all"), "2");
  await terminal.ready("codex");
  world.provider.script = () => ({ text: draft("billing") });
  assert.match(await shown(world, "render", old, "--writer", "codex"), /2 accepted/);
  assert.ok(!existsSync(trace), "the hook ran");
  await prompt(world, "codex", "Hello.");
  assert.ok(existsSync(trace));
});

/** Puts a relay before the mock, which turns a call of `exec` into the script in its `source`. */
async function allowScripts(world: World): Promise<void> {
  const mock = world.env.ANTHROPIC_BASE_URL ?? "";
  const asScript = (_key: string, item: { name?: string; call_id: string; arguments: string } | null) =>
    item?.name === "exec"
      ? { type: "custom_tool_call", name: "exec", call_id: item.call_id, input: JSON.parse(item.arguments).source }
      : item;
  const relay = createServer(async (request, response) => {
    const reply = await fetch(`${mock}${request.url}`, { method: "POST", body: await readText(request) });
    const events = (await reply.text()).replace(/\{.*\}/g, (event) => JSON.stringify(JSON.parse(event, asScript)));
    response.writeHead(reply.status, { "content-type": "text/event-stream", connection: "close" }).end(events);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  world.cleanups.push(async () => void relay.close());
  const config = readFileSync(join(world.home, ".codex/config.toml"), "utf8");
  world.write(".codex/config.toml", config.replace(mock, `http://127.0.0.1:${(relay.address() as AddressInfo).port}`));
}

test("record works from a Codex script, which is no source for its own quotes", async (context) => {
  const world = await World.create(context);
  await allowScripts(world);
  await world.snap("install", "codex");
  const old = await work(world, "codex");
  const source = `text(await tools.mcp__snap__record({ draft: ${JSON.stringify(draft("billing"))} }));`;
  const replies: Reply[] = [1, 2].map(() => ({ call: { name: "exec", input: { source } } }));
  world.provider.script = () => replies.shift() ?? { text: "Noted." };
  await prompt(world, "codex", "Note that down.", old);
  for (const { latest } of world.provider.requests.slice(-2)) {
    assert.match(latest, new RegExp(`Lines recorded: 2.*refused.*${INVENTED}`, "s"));
  }
  const fresh = await world.snap<Fresh>("resume", old, "--no-launch");
  assertChecked(await prompt(world, "codex", "Carry on.", fresh.id), "billing");
});

test("on a terminal, resume offers the writer with its cost", async (context) => {
  const world = await World.create(context);
  await work(world, "claude");
  world.provider.script = (request) => ({ text: request.text.includes("Carry on.") ? "Going." : draft("billing") });
  const terminal = await Terminal.open(world, world.binary, "resume");
  await terminal.shows("[y/N/w]");
  assert.match(await terminal.screen(), /~[\d,]+ tokens.*at each lookup/);
  await terminal.press("w", "Enter");
  await terminal.shows("[y/N]");
  await terminal.press("Enter");
  await terminal.ready("claude");
  await terminal.send("Carry on.");
  const request = await terminal.until("a request", () => world.provider.asked("Carry on."));
  assertChecked(request, "billing");
});

test("on a terminal, resume offers no writer right after a draft", async (context) => {
  const world = await World.create(context);
  const old = await work(world, "claude");
  world.provider.script = () => ({ text: draft("billing") });
  await prompt(world, "claude", "Write it down.", old);
  const terminal = await Terminal.open(world, world.binary, "resume");
  await terminal.shows("[y/N]");
  assert.match(await terminal.screen(), /A writer saw up to turn/);
});
