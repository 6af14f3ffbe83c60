// What the strict provider needs to know about an API, and the helpers that all four share.

import { randomUUID } from "node:crypto";
import { sha256 } from "../provider.ts";

export type Json = Record<string, unknown>;

/** What the agent does next. */
export interface Step {
  text?: string;
  /** With adaptive thinking a reply may have none. */
  thinks?: false;
  /** A string as `input` is the source of a script, for a tool that takes no JSON. */
  call?: { name: string; input: Json | string; namespace?: string };
}

export interface Usage {
  prompt: number;
  /** The part of the prompt that an earlier request left in the cache. */
  cached: number;
  output: number;
}

export interface Dialect {
  /** The paths that ask for a reply. */
  path: RegExp;
  /** Near what the provider's tokenizer gives for source code. */
  charsPerToken: number;
  imageTokens(width: number, height: number): number;
  /** The tools and the system prompt. */
  preamble(body: Json): unknown[];
  history(body: Json): Json[];
  isReply(item: Json): boolean;
  /** Throws a `Refusal` if the request breaks one of the API's rules. */
  check(body: Json): void;
  /** The provider's own words, which clients match. */
  tooLong(tokens: number, window: number): string;
  error(message: string): Json;
  /** The reply as a stream's events, and as one value. */
  reply(body: Json, step: Step, usage: Usage): { events: (Json | "[DONE]")[]; whole: Json };
}

/** Why the provider answers with status 400. */
export class Refusal extends Error {}

export function demand(condition: unknown, rule: string): asserts condition {
  if (!condition) throw new Refusal(rule);
}

export function list(value: unknown): Json[] {
  return Array.isArray(value) ? value : [];
}

/** Every object within a value, at any depth. */
export function objects(value: unknown): Json[] {
  if (typeof value !== "object" || value === null) return [];
  return [...(Array.isArray(value) ? [] : [value as Json]), ...Object.values(value).flatMap(objects)];
}

export function same(left: unknown, right: unknown): boolean {
  return JSON.stringify(left) === JSON.stringify(right);
}

export function freshId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll("-", "")}`;
}

/** A hash of what the model sees: cache marks and the two spellings of a lone text make no difference. */
export function digest(value: unknown): string {
  const seen = (key: string, inner: unknown) => {
    if (key === "cache_control" || key === "prompt_cache_breakpoint") return undefined;
    if (key === "content" && typeof inner === "string") return [{ type: "text", text: inner }];
    if (typeof inner !== "object" || inner === null || Array.isArray(inner)) return inner;
    return Object.fromEntries(Object.entries(inner).sort(([left], [right]) => (left < right ? -1 : 1)));
  };
  return sha256(Buffer.from(JSON.stringify(value, seen)));
}

/** OpenAI's rules on cache marks, which both of its APIs have. */
export function checkBreakpoints(body: Json): void {
  const marks = objects(body).filter((part) => "prompt_cache_breakpoint" in part).length;
  demand(marks <= 3, "At most 3 cache breakpoints may stand beside the implicit one.");
  demand(!marks || /^gpt-(6|5\.6)/.test(String(body.model)), "Unsupported parameter: prompt_cache_breakpoint");
}

export const OPENAI = {
  charsPerToken: 3.6,
  imageTokens: (width: number, height: number) => Math.ceil(width / 32) * Math.ceil(height / 32) * 1.2,
  tooLong: () => "Your input exceeds the context window of this model. Please adjust your input and try again.",
  error: (message: string) => {
    const code = message.includes("context window") ? "context_length_exceeded" : null;
    return { error: { type: "invalid_request_error", code, message } };
  },
};
