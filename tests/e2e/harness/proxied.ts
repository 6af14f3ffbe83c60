// A client under `snap run` against the strict provider, and an agent that reads far more than its window holds.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { findings } from "./clients.ts";
import type { Step } from "./strict/dialect.ts";
import { type Asked, StrictProvider } from "./strict/provider.ts";
import { World } from "./world.ts";

export const WINDOW = 100_000;
export const RULE = "Never push to the walrus branch.";
/** Under every client's limit for one command's output. */
const PART_LINES = 370;

type Call = NonNullable<Step["call"]>;

export interface Driver {
  /** The command, set to its model, which may run `cat` unasked. */
  command: string[];
  headless(prompt: string): string[];
  /** The model whose window snap must be told, where `snap run` does not read that from the client. */
  model?: string;
  /** Points the client at `url`, and gives it a window of `WINDOW`. */
  furnish(world: World, url: string): void;
  shell(command: string): Call;
  /** A call of one of snap's tools. */
  tool(name: string, input: Record<string, string>, asked: Asked): Call;
}

/** What each client asks for when it compacts by itself. */
export function asksForSummary(asked: Asked): boolean {
  return /create a (detailed|handoff) summary|<state_snapshot>|structured context checkpoint|anchored summary/i.test(
    asked.latest,
  );
}

/** A title, or the like. */
function isAside(asked: Asked): boolean {
  return !asked.tools.length || asked.latest.includes("single-line task title");
}

export class Proxied {
  readonly provider = new StrictProvider();
  world!: World;
  readonly driver: Driver;
  /** The replies to the agent's calls of `record`. */
  readonly recorded: string[] = [];
  /** How much new input the provider was sent, in tokens. */
  read = 0;

  private constructor(driver: Driver) {
    this.driver = driver;
  }

  static async create(test: TestContext, driver: Driver): Promise<Proxied> {
    const proxied = new Proxied(driver);
    const url = await proxied.provider.start();
    test.after(() => proxied.provider.stop());
    const world = await World.create(test, url);
    proxied.world = world;
    proxied.provider.window = WINDOW;
    const settings = `[models."${driver.model}"]\nwindow = ${WINDOW}\nmisreads = false\n`;
    if (driver.model) world.write(".config/snapctx/settings.toml", settings);
    for (const name of ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]) writeFileSync(join(world.project, name), RULE);
    await world.run("git", "init");
    driver.furnish(world, url);
    return proxied;
  }

  /** `snap run` with the client, and these arguments of the client's. */
  command(...args: string[]): [string, ...string[]] {
    return [this.world.binary, "run", "--", ...this.driver.command, ...args];
  }

  ask(prompt: string, ...args: string[]): Promise<string> {
    return this.world.run(...this.command(...args, ...this.driver.headless(prompt)));
  }

  /** Has the provider answer each request of the conversation with the agent's next step. */
  play(agent: Agent): void {
    agent.next();
    this.provider.script = (asked) => {
      if (asksForSummary(asked)) return { text: "<summary>The logs were studied.</summary>" };
      if (isAside(asked)) return { text: '{"title": "Logs"}' };
      return agent.next(asked).value ?? { text: "Understood." };
    };
  }

  /** Reads logs until they add up to `windows`, and records a verdict whenever snap asks. Gives the last request. */
  *study(topic: string, windows: number, first: Asked): Agent<Asked> {
    let asked = first;
    for (let part = 0, goal = this.read + windows * WINDOW; this.read < goal; part++) {
      // Small steps let the first cut be seen coming, and large ones keep the test short.
      const log = findings(`${topic}${part}`, part > 0 && part < 8 ? PART_LINES / 5 : PART_LINES);
      writeFileSync(join(this.world.project, "log.txt"), log);
      asked = yield { text: `Part ${part}.`, call: this.driver.shell(`cat log.txt # ${topic} ${part}`) };
      assert.ok(
        asked.latest.includes(`${topic}${part} worker 40 `),
        `fresh output is not text: ${asked.latest.slice(-300)}`,
      );
      this.read += log.length / asked.charsPerToken;
      if (asked.latest.includes("snap's tool `record`")) {
        const draft = `## Verdicts\n- RULED OUT: a fault in ${topic}${part}. ["${log.split("\n")[7]}"]`;
        asked = yield { call: this.driver.tool("record", { draft }, asked) };
        this.recorded.push(asked.latest);
      }
    }
    return asked;
  }

  /** Searches the bundle that the request names. Gives the request with the result. */
  *lookUp(pattern: string, asked: Asked): Agent<Asked> {
    const named = asked.text.match(/\[snap: bundle (".*")\]/)?.[1];
    assert.ok(named, "the request names no bundle");
    return yield { call: this.driver.tool("grep", { bundle: JSON.parse(named), pattern }, asked) };
  }

  /** The requests that carry a conversation. */
  get turns(): Asked[] {
    return this.provider.requests.filter((asked) => !isAside(asked));
  }

  get isBroken(): boolean {
    return this.provider.failures.length > 0 || this.provider.requests.some((asked) => asked.refusal);
  }

  /** No request was refused, and the client compacted only as often as it was told to. */
  assertSmooth(summaries = 0): void {
    const { requests, failures } = this.provider;
    assert.deepEqual(failures, []);
    assert.deepEqual(
      requests.flatMap((asked, at) => (asked.refusal ? [`request ${at}: ${asked.refusal}`] : [])),
      [],
    );
    assert.equal(requests.filter(asksForSummary).length, summaries, "the client's own compactions");
  }
}

/** Yields each step, and is given the request that follows it. Its first step is never played. */
export type Agent<Result = Step | undefined> = Generator<Step | undefined, Result, Asked>;

export const claude: Driver = {
  command: ["claude", "--model", "claude-fable-5-2", "--permission-mode", "default", "--allowedTools=Bash(cat *)"],
  headless: (prompt) => ["-p", prompt],
  furnish: (world) => Object.assign(world.env, { CLAUDE_CODE_AUTO_COMPACT_WINDOW: String(WINDOW) }),
  shell: (command) => ({ name: "Bash", input: { command } }),
  tool: (name, input) => ({ name: `mcp__snap__${name}`, input }),
};

export const codex: Driver = {
  command: ["codex"],
  headless: (prompt) => ["exec", prompt],
  furnish(world) {
    const path = join(world.home, ".codex/config.toml");
    writeFileSync(path, `model_context_window = ${WINDOW}\n${readFileSync(path, "utf8")}`);
  },
  shell: (cmd) => ({ name: "exec", input: `text((await tools.exec_command(${JSON.stringify({ cmd })})).output)` }),
  tool: (name, input) => ({ namespace: "mcp__snap", name, input }),
};

export const pi: Driver = {
  command: ["pi", "--model", "anthropic/claude-fable-5-2"],
  headless: (prompt) => ["-p", prompt],
  model: "claude-fable-5-2",
  furnish(world, url) {
    const modelOverrides = { "claude-fable-5-2": { contextWindow: WINDOW } };
    world.write(".pi/agent/models.json", { providers: { anthropic: { baseUrl: url, modelOverrides } } });
  },
  shell: (command) => ({ name: "bash", input: { command } }),
  tool: claude.tool,
};

/** On Chat Completions, which none of the others speaks by default. */
export const opencode: Driver = {
  command: ["opencode"],
  headless: (prompt) => ["run", "--model", "gateway/gpt-5.5", prompt],
  model: "gpt-5.5",
  furnish(world, url) {
    const offline = {
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      npm_config_offline: "true",
    };
    Object.assign(world.env, offline, { GATEWAY: url });
    const model = {
      limit: { context: WINDOW, output: 8000 },
      modalities: { input: ["text", "image"], output: ["text"] },
    };
    const options = { baseURL: "{env:GATEWAY}/v1", apiKey: "dummy" };
    world.write(".config/opencode/opencode.json", {
      provider: { gateway: { npm: "@ai-sdk/openai-compatible", options, models: { "gpt-5.5": model } } },
      permission: { "*": "ask", bash: "allow" },
    });
  },
  shell: (command) => ({ name: "bash", input: { command, description: "Reads a log" } }),
  tool: (name, input) => ({ name: `snap_${name}`, input }),
};

export const gemini: Driver = {
  command: ["gemini", "--model", "gemini-3.1-pro-preview"],
  headless: (prompt) => ["-p", prompt],
  model: "gemini-3.1-pro-preview",
  furnish(world, url) {
    Object.assign(world.env, {
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    });
    // Its window is fixed, and by default it compacts at half of it.
    const model = { compressionThreshold: WINDOW / 1_048_576, disableLoopDetection: true };
    world.write(".gemini/settings.json", { model, privacy: { usageStatisticsEnabled: false } });
    const rule = 'toolName = "run_shell_command"\ncommandPrefix = "cat"\ndecision = "allow"\npriority = 5';
    world.write(".gemini/policies/mine.toml", `[[rule]]\n${rule}\n`);
  },
  shell: (command) => ({ name: "run_shell_command", input: { command } }),
  /** It has no tools of snap's, and runs the command that the record spells out. */
  tool(_name, { pattern }, asked) {
    const [, program, bundle] = asked.text.match(/`([^`]*) show ([^`]*) 41-45`/) ?? [];
    return this.shell(`${program} grep ${bundle} '${pattern}'`);
  },
};
