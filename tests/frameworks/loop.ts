// Runs an agent against the strict provider, and holds what the provider was sent to what is promised.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { isDeepStrictEqual, promisify } from "node:util";
import { digest, type Json, list, type Step } from "../e2e/harness/strict/dialect.ts";
import { type Asked, StrictProvider } from "../e2e/harness/strict/provider.ts";

export const PYTHON = join(process.env.SNAP_PYTHON_TOOLS ?? "", "python");
const STEPS = 100;
const ANSWER = "The orders table has no index.";
/** The shard whose log is looked up, long after it was read. */
const OLD = 2;

export function here(file: string): string {
  return join(import.meta.dirname, file);
}

function log(shard: number): string {
  const row = (at: number) => `shard ${shard} read ${at * 7919 + shard} rows of "orders" in ${at} ms, with no index\n`;
  return `shard ${shard} checksum ${digest(shard).slice(0, 12)} «ü»\n${Array.from({ length: 60 }, (_, at) => row(at)).join("")}`;
}

/** Reads a log at each step. With ten steps to go it searches for the old one, and reads the turn that it finds. */
function script(step: number, asked: Asked): Step {
  const lookUp = (input: Json) => ({ call: { name: "snap_lookup", input } });
  if (step === STEPS - 10) return lookUp({ pattern: `shard ${OLD} checksum` });
  if (step === STEPS - 9) return lookUp({ turns: asked.latest.match(/^(\d+):result:/m)?.[1] ?? "none found" });
  return step < STEPS ? { call: { name: "read_log", input: { shard: step } } } : { text: ANSWER };
}

export function history({ body }: Asked): Json[] {
  return list(body.messages ?? body.input ?? body.contents);
}

/** The message that holds the frames. */
export function record(asked: Asked): Json | undefined {
  return asked.images ? history(asked).find((message) => message.role === "user") : undefined;
}

/** Runs a program through its calls of tools, and gives the requests that the provider got. */
export async function runLoop(t: TestContext, file: string, ...args: string[]): Promise<Asked[]> {
  const [provider, home] = [new StrictProvider(), mkdtempSync(join(tmpdir(), "snap-frameworks-"))];
  const url = await provider.start();
  t.after(() => {
    provider.stop();
    rmSync(home, { recursive: true });
  });
  mkdirSync(join(home, "logs"));
  for (let shard = 0; shard < STEPS; shard++) writeFileSync(join(home, `logs/${shard}.log`), log(shard));
  provider.script = (asked) => script(provider.requests.length - 1, asked);
  const env = {
    HOME: home,
    ANTHROPIC_API_KEY: "dummy",
    // Vercel's provider alone wants the version in its base URL.
    ANTHROPIC_BASE_URL: file.includes("ai_sdk") ? `${url}/v1` : url,
    OPENAI_API_KEY: "dummy",
    OPENAI_BASE_URL: `${url}/v1`,
    OPENROUTER_API_KEY: "dummy",
    OPENROUTER_API_BASE: `${url}/v1`,
    GOOGLE_API_KEY: "dummy",
    GOOGLE_GEMINI_BASE_URL: url,
    OPENAI_AGENTS_DISABLE_TRACING: "1",
    LANGSMITH_TRACING: "false",
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
  };
  const [program, options] = [file.endsWith(".py") ? PYTHON : process.execPath, { cwd: home, env, timeout: 600_000 }];
  const { stdout, stderr } = await promisify(execFile)(program, [here(file), ...args], options);
  const { requests, failures, others } = provider;
  assert.deepEqual([failures, others, requests.flatMap(({ refusal }) => refusal ?? [])], [[], [], []]);
  assert.equal(stdout.trim(), ANSWER, stderr);
  assert.doesNotMatch(stderr, /snapctx/);
  assert.equal(requests.length, STEPS + 1);

  const [before, after] = [requests[STEPS - 9], requests[STEPS - 8]] as [Asked, Asked];
  assert.ok(before.images > 0 && !before.text.includes(log(OLD)), "the old log is only in the frames");
  assert.match(JSON.stringify(record(before)), /snap_lookup/, "the record names the tool");
  assert.ok(after.latest.includes(log(OLD)), `the lookup gave: ${after.latest.slice(0, 300)}`);

  const cuts = countCuts(requests);
  assert.ok(cuts >= 1 && cuts <= STEPS / 5, `${cuts} cuts`);
  const last = requests[STEPS] as Asked;
  t.diagnostic(`${cuts} cuts; the last request has ${last.images} frames and ${last.tokens} tokens`);
  return requests;
}

/** Between two cuts, each request must open with all of the one before. */
function countCuts(requests: Asked[]): number {
  const isSame = (left: unknown = null, right: unknown = null) =>
    isDeepStrictEqual(left, right) || digest(left) === digest(right);
  const parts = (asked: Asked) => {
    const { tools, system, instructions, systemInstruction } = asked.body;
    return [[tools, system, instructions, systemInstruction], ...history(asked)];
  };
  return requests.filter((asked, step) => {
    const earlier = requests[step - 1];
    if (!earlier) return false;
    if (!isSame(record(earlier), record(asked))) return true;
    const now = parts(asked);
    const changed = parts(earlier).findIndex((part, at) => !isSame(part, now[at]));
    assert.equal(changed, -1, `part ${changed} of the prefix changed at step ${step}`);
    return false;
  }).length;
}
