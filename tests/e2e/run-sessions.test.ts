// What else happens to a session under `snap run`, in Claude Code and Codex.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { lease } from "./harness/clients.ts";
import { type Agent, asksForSummary, claude, codex, Proxied, RULE } from "./harness/proxied.ts";
import type { Step } from "./harness/strict/dialect.ts";
import { Terminal } from "./harness/terminal.ts";

const TASK = "Study the search logs for your parent.";

const CLIENTS = [
  {
    name: "claude" as const,
    driver: claude,
    resume: (prompt: string) => ["--continue", "-p", prompt],
    delegate: [{ name: "Agent", input: { description: "Logs", prompt: TASK, run_in_background: false } }],
    async rewind(terminal: Terminal) {
      await terminal.send("/rewind");
      await terminal.shows("(current)");
      await terminal.press("Up");
      await terminal.confirm("the choices", (screen) => screen.includes("Restore conversation"));
      await terminal.accept("Restore conversation");
    },
  },
  {
    name: "codex" as const,
    driver: codex,
    resume: (prompt: string) => ["exec", "resume", "--last", prompt],
    delegate: [
      {
        namespace: "collaboration",
        name: "spawn_agent",
        input: { task_name: "logs", message: TASK, fork_turns: "none" },
      },
      { namespace: "collaboration", name: "wait_agent", input: { timeout_ms: 600_000 } },
    ],
    async rewind(terminal: Terminal) {
      await terminal.press("Escape");
      await terminal.shows("esc again");
      await terminal.press("Escape");
      await terminal.shows("rewind");
      await terminal.accept("rewind");
    },
  },
];

for (const { name, driver, resume, delegate, rewind } of CLIENTS) {
  test(`${name} in a terminal, with the plugin installed: three windows, a rewind over a cut, a lookup and /compact`, async (context) => {
    const proxied = await Proxied.create(context, driver);
    const { world } = proxied;
    proxied.play(
      (function* (): Agent {
        yield* proxied.study("billing", 3, yield);
        yield* proxied.study("search", 1, yield { text: "Billing is read." });
        const rewound = yield { text: "Search is read." };
        assert.ok(rewound.latest.includes("What now?") && rewound.images > 0);
        assert.doesNotMatch(rewound.text, /search\d+ worker|Search is read/);
        const found = yield* proxied.lookUp("(billing|search)0 worker 200 ", rewound);
        assert.ok(found.latest.includes(lease("billing0", 200)), found.latest);
        assert.ok(!found.latest.includes(lease("search0", 200)), "the bundle still holds what was rewound");
        // Claude Code carries its last reply over /compact, where thinking in it is stale with or without snap.
        const compacted = yield { text: "The lease is found.", thinks: false };
        assert.ok(compacted.text.includes("The logs were studied.") && compacted.text.includes(RULE));
        return { text: "Going on." };
      })(),
    );
    await world.snap("install", name);
    const trust = name === "codex" ? ["--dangerously-bypass-hook-trust"] : [];
    const terminal = await Terminal.open(world, ...proxied.command(...trust));
    const turn = async (prompt: string, reply: string) => {
      await terminal.send(prompt);
      await terminal.until(reply, async () => proxied.isBroken || (await terminal.screen()).includes(reply));
      if (proxied.isBroken) proxied.assertSmooth();
      await terminal.idle();
      assert.doesNotMatch(await terminal.screen(), /The context holds|Fresh session/);
    };
    await terminal.ready(name);
    await turn("Study the billing logs.", "Billing is read.");
    await turn("Now the others.", "Search is read.");
    await rewind(terminal);
    await terminal.discard("Now the others.");
    await turn("What now?", "The lease is found.");
    proxied.assertSmooth();

    await terminal.send("/compact");
    await terminal.until("the compaction", async () => /Compacted|Context compacted/.test(await terminal.screen()));
    await turn("Carry on.", "Going on.");
    proxied.assertSmooth(1);
    const { "x-claude-code-request-class": kind, "x-codex-turn-metadata": notes } =
      proxied.provider.requests.find(asksForSummary)?.headers ?? {};
    assert.equal(kind ?? JSON.parse(String(notes)).request_kind, "compaction", "the label that the proxy goes by");
    await terminal.send("/exit");
    await terminal.until("snap's last line", async () => /snap: .*\d+ cuts/.test(await terminal.screen()));
  });

  test(`${name}'s subagent reads past the window, and its parent's requests stay as they are`, async (context) => {
    const proxied = await Proxied.create(context, driver);
    proxied.play(
      (function* (): Agent {
        const last = yield* proxied.study("search", 1.5, yield);
        assert.ok(last.images > 0);
        const found = yield* proxied.lookUp("search0 worker 200 ", last);
        assert.ok(found.latest.includes(lease("search0", 200)), found.latest);
        return { text: "Search is read." };
      })(),
    );
    const child = proxied.provider.script;
    const steps: Step[] = delegate.map((call) => ({ call }));
    proxied.provider.script = (asked) => {
      if (!asked.text.includes("Hand the work on.")) return child(asked);
      assert.equal(asked.images, 0);
      return steps.shift() ?? { text: asked.text.includes("Search is read.") ? "It came back." : "Nothing came." };
    };
    assert.match(await proxied.ask("Hand the work on.").finally(() => proxied.assertSmooth()), /It came back\./);
  });

  test(`${name} resumes a session that has outgrown its window after the proxy was killed`, async (context) => {
    const proxied = await Proxied.create(context, driver);
    const [program, ...args] = proxied.command(...driver.headless("Study the billing logs."));
    const { project: cwd, env } = proxied.world;
    const running = spawn(program, args, { cwd, env, stdio: "ignore", detached: true });
    proxied.play(
      (function* (): Agent {
        yield* proxied.study("billing", 1.5, yield);
        process.kill(-Number(running.pid), "SIGKILL");
        const after = yield { text: "Nobody hears this." };
        assert.ok(after.latest.includes("Carry on.") && after.images > 0);
        const found = yield* proxied.lookUp("billing0 worker 200 ", yield* proxied.study("search", 0.7, after));
        assert.ok(found.latest.includes(lease("billing0", 200)), found.latest);
        return { text: "All is read." };
      })(),
    );
    const [, signal] = await once(running, "exit");
    proxied.assertSmooth();
    assert.equal(signal, "SIGKILL");
    const printed = await proxied.world
      .run(...proxied.command(...resume("Carry on.")))
      .finally(() => proxied.assertSmooth());
    assert.match(printed, /All is read\./);
  });
}
