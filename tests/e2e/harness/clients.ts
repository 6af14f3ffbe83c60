// How each client is driven without its terminal interface, and the work that tests carry on from.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Request, sha256 } from "./provider.ts";
import type { World } from "./world.ts";

export type Client = "claude" | "codex" | "pi";

/** What `snap resume --json` prints. */
export interface Fresh {
  id: string;
  client: Client;
  path: string;
  command: string[];
  restrictions: string | null;
  title: string;
  model: string | null;
  bundle: string;
}

/** Sends one prompt, in a new session or in the one given, and returns the request that carried it. */
export async function prompt(world: World, client: Client, text: string, session?: string): Promise<Request> {
  const resume = { claude: "--resume", codex: "resume", pi: "--session" }[client];
  const headless = client === "codex" ? ["exec", "--skip-git-repo-check"] : ["-p"];
  await world.run(client, ...headless, ...(session ? [resume, session] : []), text);
  const request = world.provider.asked(text);
  assert.ok(request, `${client} did not send "${text}"`);
  return request;
}

/** A long reply that never repeats itself, so that it takes several frames. */
export function findings(topic: string, lines = 900): string {
  const line = (_: unknown, at: number) => `${topic} worker ${at} holds lease ${lease(topic, at)} and reports no fault`;
  return Array.from({ length: lines }, line).join("\n");
}

/** An exact value in the middle of `findings`, which only frames and lookups hold after a switch. */
export function lease(topic: string, worker = 450): string {
  return sha256(Buffer.from(`${topic}${worker}`)).slice(0, 24);
}

/** The bundles that have been kept, in no order. */
export function keptBundles(world: World): string[] {
  const folder = join(world.home, ".local/share/snapctx/bundles");
  return readdirSync(folder)
    .filter((name) => name.endsWith(".snap"))
    .map((name) => join(folder, name));
}

/** The bundle that a request names first. */
export function bundleOf(request: Request): string {
  const named = request.text.match(/\[snap: bundle (".*")\]/)?.[1];
  assert.ok(named, "the request names no bundle");
  return JSON.parse(named);
}

/** The hash of each of a bundle's frames, in order. */
export function frameHashes(bundle: string): string[] {
  const frames = readdirSync(bundle)
    .filter((name) => name.startsWith("frame-"))
    .sort();
  return frames.map((name) => sha256(readFileSync(join(bundle, name))));
}

/** The request holds every frame unchanged and every line of the handoff, and not the old text. */
export function assertCarries(request: Request, bundle: string, topic: string): void {
  const frames = frameHashes(bundle);
  assert.ok(frames.length >= 2, `only ${frames.length} frames were drawn`);
  assert.deepEqual(request.images, frames);
  const handoff = readFileSync(join(bundle, "HANDOFF.md"), "utf8");
  assert.match(handoff, /^## Goal/m);
  for (const line of handoff.slice(handoff.indexOf("## Goal")).split("\n")) {
    assert.ok(request.text.includes(line), `the handoff lost: ${line}`);
  }
  assert.ok(!request.text.includes(lease(topic)), "the old text was sent as well");
}

/** The records of a session's file. */
export function records<T>(path: string): T[] {
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Renders a session, of which nothing may be unknown or missing, and gives its bundle. */
export async function assertAllKnown(world: World, id: string): Promise<string> {
  const bundle = join(world.root, `${id}.snap`);
  const { losses } = await world.snap<{ losses: { kind: string }[] }>("render", id, "-o", bundle);
  assert.deepEqual(
    losses.filter(({ kind }) => /unknown|missing/.test(kind)),
    [],
  );
  return bundle;
}
