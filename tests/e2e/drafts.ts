// The draft that the mock writes, and what must become of it.

import assert from "node:assert/strict";
import { lease } from "./harness/clients.ts";
import type { Request } from "./harness/provider.ts";
import type { World } from "./harness/world.ts";

/** For the user to say. */
export const RULE = "Never restart the queue.";
/** The claim of a verdict whose quote no turn holds. */
export const INVENTED = "the disk is full";

export function verdict(topic: string): string {
  return `RULED OUT: the ${topic} leases`;
}

/** A rule, a verdict on `findings(topic)`, and an invented one. */
export function draft(topic: string): string {
  return `# Handoff draft

## Constraints
- "${RULE}"

## Verdicts
- ${verdict(topic)}. All are sound. ["${topic} worker 7 holds lease ${lease(topic, 7)}"]
- CONFIRMED: ${INVENTED}. ["no space left on device"]`;
}

export function asksForDraft(request: Request): boolean {
  return request.latest.includes("# Handoff draft") && !request.latest.includes(INVENTED);
}

/** The handoff in the request holds the rule and each topic's verdict, and not the invented one. */
export function assertChecked(request: Request, ...topics: string[]): void {
  const handoff = request.text.match(/\[snap: handoff\]\n(.*?)\[snap: how to go on\]/s)?.[1] ?? "";
  const section = (title: string) => handoff.split(/^## /m).find((text) => text.startsWith(title)) ?? "";
  assert.ok(section("Constraints").includes(RULE), handoff);
  for (const topic of topics) assert.ok(section("Verdicts").includes(verdict(topic)), handoff);
  assert.ok(!handoff.includes(INVENTED), handoff);
}

/** Runs the command under test, and gives all that it printed. */
export function shown(world: World, ...args: string[]): Promise<string> {
  return world.run("sh", "-c", '"$@" 2>&1', "sh", world.binary, ...args);
}
