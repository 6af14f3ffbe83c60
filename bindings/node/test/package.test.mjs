// The installed tarball against the command. SNAP is the command's path, and SAMPLE the sample's.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { Bundle, Compactor, check, compact, cost, render } from "snapctx";

const { SNAP, SAMPLE } = process.env;
const snap = (args, input) =>
  JSON.parse(execFileSync(SNAP, args, { input, maxBuffer: 1 << 26, stdio: "pipe" }));

test("frames and lookups equal the command's", async () => {
  const manifest = snap(["render", SAMPLE, "-o", "theirs", "--profile", "dense", "--json"]);
  const frames = manifest.frames.map(({ file }) => readFileSync(`theirs/${file}`));
  assert.ok(frames.length >= 2);
  assert.deepEqual((await render(readFileSync(SAMPLE), { profile: "dense" })).frames, frames);
  assert.deepEqual((await Bundle.open("theirs")).manifest, manifest);

  const ours = await render(SAMPLE, { output: "ours", profile: "dense" });
  assert.deepEqual(ours.frames, frames);
  assert.equal(ours.handoff, readFileSync("ours/HANDOFF.md", "utf8"));
  assert.deepEqual(await ours.show("3-5"), snap(["show", "ours", "3-5", "--json"]));
  assert.deepEqual(
    await ours.grep("TUESDAY", { ignore_case: true }),
    snap(["grep", "ours", "-i", "TUESDAY", "--json"]),
  );
});

test("compact equals the command's", async () => {
  const records = readFileSync(SAMPLE, "utf8").trim().split("\n").map(JSON.parse);
  const history = records.flatMap(({ message }) => message ?? []);
  const messages = [...history, { role: "user", content: "Go on." }].map(({ role, content }) => ({
    role,
    content,
  }));
  const request = { model: "claude-fable-5-2", max_tokens: 99, messages };
  const compactor = new Compactor();
  const compacted = await compactor.compact(request);
  assert.ok(compacted.figures.frames > 0);
  assert.deepEqual(compacted.request, snap(["compact"], JSON.stringify(request)));
  assert.deepEqual((await compact(JSON.stringify(request))).body, compacted.body);
  assert.match(await compactor.lookup({ turns: "1" }), /Since Tuesday/);
  assert.ok(Compactor.tool("anthropic").input_schema);
});

test("cost equals the command's", async () => {
  const theirs = snap(["cost", SAMPLE, "--requests", "7", "--json"]);
  assert.deepEqual(await cost(SAMPLE, { assume: { requests: 7 } }), theirs);
});

test("a draft is taken, and checked as the command does", async () => {
  const draft = '## Verdicts\n- RULED OUT: the disk. [turn 1: "words that nobody ever wrote"]';
  const { manifest } = await render(SAMPLE, { output: "drafted", draft });
  assert.equal(manifest.writer.refused.length, 1);
  assert.deepEqual(await check("drafted"), snap(["check", "drafted", "--json"]));
  assert.equal((await check(SAMPLE, { handoff: draft })).ok, false);
});

test("bad input rejects with its cause", async () => {
  await assert.rejects(render("missing.jsonl"), /missing\.jsonl/);
  await assert.rejects(render(SAMPLE, { profil: "dense" }), /unknown field `profil`/);
  await assert.rejects(compact(Buffer.from([0xff])), /not UTF-8/);
});

test("the event loop runs during a call", async () => {
  // The render waits on the pipe, and only the event loop can feed it.
  execFileSync("mkfifo", ["pipe"]);
  const [bundle] = await Promise.all([render("pipe"), writeFile("pipe", readFileSync(SAMPLE))]);
  assert.ok(bundle.frames.length >= 2);
});

test("worker threads render while their parent does", async () => {
  const script = `
    const { parentPort } = require("node:worker_threads");
    import("snapctx").then(async ({ render }) => parentPort.postMessage((await render(process.env.SAMPLE)).frames));`;
  const inWorker = () => once(new Worker(script, { eval: true }), "message");
  const [{ frames }, ...workers] = await Promise.all([render(SAMPLE), inWorker(), inWorker()]);
  for (const [theirs] of workers)
    assert.deepEqual(
      theirs.map((png) => Buffer.from(png)),
      frames,
    );
});

test("the example runs", () => {
  assert.match(String(execFileSync(process.execPath, ["example.mjs", SAMPLE])), /dlv_5e0c71b8/);
});
