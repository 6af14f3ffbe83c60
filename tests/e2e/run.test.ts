// `snap run` with each client, headless: one turn of three times the window.

import assert from "node:assert/strict";
import { test } from "node:test";
import { lease } from "./harness/clients.ts";
import {
  type Agent,
  claude,
  codex,
  type Driver,
  gemini,
  opencode,
  Proxied,
  pi,
  RULE,
  WINDOW,
} from "./harness/proxied.ts";
import { interruptAndSuspend } from "./harness/terminal.ts";
import { World } from "./harness/world.ts";

for (const [name, driver] of Object.entries({ claude, codex, pi, opencode, gemini })) {
  test(`${name} reads three windows in one turn, records verdicts, and looks up a value from the start`, async (context) => {
    const proxied = await Proxied.create(context, driver);
    // Gemini CLI itself shortens old output to its ends, and cannot be told not to.
    const worker = driver === gemini ? 1 : 200;
    const value = lease("billing0", worker);
    proxied.play(
      (function* (): Agent {
        const last = yield* proxied.study("billing", 3, yield);
        assert.ok(last.images > 0 && !last.text.includes(value), "the first log is still text");
        const found = yield* proxied.lookUp(`billing0 worker ${worker} `, last);
        assert.ok(found.latest.includes(value), found.latest);
        return { text: "All three are read." };
      })(),
    );

    const printed = await proxied.ask("Study the billing logs.").finally(() => proxied.assertSmooth());
    assert.match(printed, /All three are read\.\s*$/);
    for (const { text } of proxied.turns) assert.ok(text.includes(RULE) && text.includes("Study the billing logs."));
    if (driver === gemini) return;
    assert.ok(proxied.recorded.length > 0, "the agent was never asked to record");
    for (const reply of proxied.recorded) assert.match(reply, /Lines recorded: 1\.|Noted\./);
    assert.ok(proxied.turns.at(-1)?.text.includes("RULED OUT: a fault in billing"), "the verdict was lost");
  });
}

test("gemini records and looks up with no dialog once the server has been added", async (context) => {
  const tool: Driver["tool"] = (name, input) => ({ name: `mcp_snap_${name}`, input });
  const proxied = await Proxied.create(context, { ...gemini, tool });
  const { world } = proxied;
  await world.run("gemini", "mcp", "add", "--scope", "user", "snap", world.binary, "mcp", "--", "--proxied");
  proxied.play(
    (function* (): Agent {
      const first = yield;
      assert.ok(first.tools.includes("mcp_snap_record"), first.tools.join());
      const found = yield* proxied.lookUp("billing0 worker 1 ", yield* proxied.study("billing", 1.5, first));
      assert.ok(found.latest.includes(lease("billing0", 1)), found.latest);
      return { text: "It is read." };
    })(),
  );
  assert.match(await proxied.ask("Study the billing logs.").finally(() => proxied.assertSmooth()), /It is read\./);
  assert.ok(proxied.turns.at(-1)?.text.includes("RULED OUT: a fault in billing"), "the verdict was lost");
});

test("claude still calls a deferred tool after the turn that loaded it was cut", async (context) => {
  const proxied = await Proxied.create(context, claude);
  proxied.play(
    (function* (): Agent {
      yield;
      const loaded = yield { call: { name: "ToolSearch", input: { query: "select:CronList" } } };
      const last = yield* proxied.study("billing", 1, loaded);
      assert.ok(last.images > 0);
      assert.match(JSON.stringify(last.body.messages), /"tool_reference"/);
      const listed = yield { call: { name: "CronList", input: {} } };
      assert.match(listed.latest, /No scheduled jobs/);
      return { text: "It is listed." };
    })(),
  );
  assert.match(await proxied.ask("Study the billing logs.").finally(() => proxied.assertSmooth()), /It is listed\./);
});

test("snap cuts for the window that claude gives each model behind a proxy", async (context) => {
  for (const model of ["claude-fable-5-2", "claude-opus-5-5", "claude-sonnet-4-5"]) {
    const proxied = await Proxied.create(context, { ...claude, command: ["claude", "--model", model], furnish() {} });
    const { modelUsage } = JSON.parse(await proxied.ask("Hello.", "--output-format", "json"));
    const { peak_share } = await proxied.world.snap<{ peak_share: number }>("stats");
    const window = Math.max(...proxied.turns.map((asked) => asked.tokens)) / peak_share;
    assert.equal(Math.round(window), modelUsage[model].contextWindow, model);
  }
});

test("Ctrl-C reaches the child once, and Ctrl-Z and fg work as without snap", async (context) => {
  const world = await World.create(context);
  const child = `let count = 0;
    process.on("SIGINT", () => console.log("interrupts:", ++count));
    process.on("SIGCONT", () => console.log("woken"));
    process.stdin.on("data", () => process.exit(40 + count));
    console.log("listening");`;
  Object.assign(world.env, { SNAP: world.binary, CHILD: world.write("child.js", child) });
  await interruptAndSuspend(world, "listening");
});

test("Codex with a ChatGPT login falls back from WebSocket, and its compressed requests are cut", async (context) => {
  const proxied = await Proxied.create(context, {
    ...codex,
    furnish(world, url) {
      const addresses = `openai_base_url = "${url}/backend-api/codex"\nchatgpt_base_url = "${url}/backend-api"`;
      world.write(".codex/config.toml", `${addresses}\nmodel_context_window = ${WINDOW}\nanalytics.enabled = false`);
      const claims = {
        exp: 2 ** 33,
        "https://api.openai.com/auth": { chatgpt_plan_type: "pro", chatgpt_account_id: "a" },
      };
      const token = `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.dummy`;
      const tokens = { id_token: token, access_token: token, refresh_token: "dummy", account_id: "a" };
      world.write(".codex/auth.json", { auth_mode: "chatgpt", tokens, last_refresh: new Date().toISOString() });
    },
  });
  proxied.play(
    (function* (): Agent {
      const last = yield* proxied.study("billing", 0.6, yield);
      assert.ok(last.images > 0);
      assert.equal(last.headers["chatgpt-account-id"], "a");
      return { text: "It is read." };
    })(),
  );
  assert.match(await proxied.ask("Study the billing logs.").finally(() => proxied.assertSmooth()), /It is read\./);
  assert.equal(proxied.turns[0]?.headers["content-encoding"], "zstd");
});
