// A throwaway home and project in which the real clients talk to the mock provider. Nothing of the
// caller's environment reaches them.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";
import { promisify } from "node:util";
import { Provider } from "./provider.ts";

/** How long anything may take. It is reached only when a test fails. */
export const PATIENCE_MS = Number(process.env.SNAP_E2E_PATIENCE_MS ?? 120_000);

const CLIENTS = join(import.meta.dirname, "../node_modules/.bin");

export class World {
  readonly provider = new Provider();
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "snap-e2e-")));
  readonly home = join(this.root, "home");
  readonly project = join(this.root, "my project");
  /** A path that a shell would take apart unless it is quoted. */
  readonly binary = join(this.root, "it's $here", "snap");
  readonly env: Record<string, string> = {};
  /** What to end before the folder goes. */
  readonly cleanups: (() => Promise<void>)[] = [];

  /** A world that ends with the test. With a `url`, its clients are set to that provider instead of its own. */
  static async create(test: TestContext, url?: string): Promise<World> {
    const outside = Object.values(networkInterfaces())
      .flat()
      .filter((address) => !address?.internal);
    assert.deepEqual(outside, [], "run these tests through .ci/clients, which leaves them only loopback");
    const world = new World();
    test.after(() => world.end());
    world.furnish(url ?? (await world.provider.start()));
    return world;
  }

  private furnish(url: string): void {
    for (const folder of [this.project, join(this.root, "tmp"), dirname(this.binary)]) mkdirSync(folder);
    assert.ok(process.env.SNAP_BINARY, "SNAP_BINARY must name the command under test");
    copyFileSync(process.env.SNAP_BINARY, this.binary);
    Object.assign(this.env, {
      HOME: this.home,
      TMPDIR: join(this.root, "tmp"),
      PATH: [CLIENTS, dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      MOCK_KEY: "dummy",
      PI_OFFLINE: "1",
      PI_TELEMETRY: "0",
    });
    this.write(".claude.json", {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ["dummy"] },
      projects: { [this.project]: { hasTrustDialogAccepted: true } },
    });
    // Settles what every model reads, so that no terminal is offered the eye test.
    this.write(".config/snapctx/settings.toml", '[models."*"]\nmisreads = false\n');
    this.write(".pi/agent/models.json", { providers: { anthropic: { baseUrl: url } } });
    this.write(
      ".codex/config.toml",
      `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[projects."${this.project}"]
trust_level = "trusted"
`,
    );
  }

  /** Writes text, or a value as JSON, to a file under the home folder. */
  write(name: string, content: unknown): string {
    const path = join(this.home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
    return path;
  }

  /** Runs a program in the project, and gives what it printed. It must succeed. */
  async run(program: string, ...args: string[]): Promise<string> {
    const options = { cwd: this.project, env: this.env, timeout: PATIENCE_MS, maxBuffer: 1 << 28 };
    const running = promisify(execFile)(program, args, options);
    running.child.stdin?.end();
    const failed = (error: Error & { stdout?: string }) => assert.fail(`${error.message}\n${error.stdout}`);
    return (await running.catch(failed)).stdout;
  }

  /** Runs the command under test and gives its JSON result. */
  async snap<T>(...args: string[]): Promise<T> {
    return JSON.parse(await this.run(this.binary, "--json", ...args));
  }

  private async end(): Promise<void> {
    for (const cleanup of this.cleanups) await cleanup();
    this.provider.stop();
    // A client that is just ending may write once more, which is no fault of the test.
    await rm(this.root, { recursive: true, force: true, maxRetries: 5 }).catch(() => {});
  }
}
