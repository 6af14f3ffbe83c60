// A stand-in for the Anthropic Messages and OpenAI Responses APIs on loopback. It records every
// request and answers from a script that the test sets.

import { createHash, randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text as readText } from "node:stream/consumers";
import { LoopbackServer } from "./loopback.ts";

export interface Reply {
  text?: string;
  call?: { name: string; input: Record<string, unknown>; namespace?: string };
  /** The prompt size to report, which is what clients measure their context by. */
  promptTokens?: number;
}

export function sha256(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("hex");
}

type Json = Record<string, unknown>;

/** One request for a reply, in either API, reduced to what the tests look at. */
export class Request {
  readonly body: Json;
  readonly model: string;
  /** Every text of the conversation, in order. */
  readonly text: string;
  /** The texts since the last reply: the new prompt, or the results of its calls. */
  readonly latest: string;
  /** The SHA-256 of each image, in order. */
  readonly images: string[] = [];
  /** Claude Code's id for the session that asked. */
  readonly session: string | undefined;

  constructor(body: Json, session: string | undefined) {
    const messages = (body.messages ?? body.input) as Json[];
    const isReply = (item: Json) => item.role === "assistant" || /_call$/.test(String(item.type));
    const texts = messages.map((message) => this.collect(message).join("\n"));
    this.body = body;
    this.model = String(body.model);
    this.session = session;
    this.text = texts.join("\n");
    this.latest = texts.slice(messages.findLastIndex(isReply) + 1).join("\n");
  }

  private collect(value: unknown): string[] {
    if (typeof value === "string") return [value];
    if (Array.isArray(value)) return value.flatMap((item) => this.collect(item));
    if (typeof value !== "object" || value === null) return [];
    const part = value as Json;
    const image = (part.source as Json | undefined)?.data ?? part.image_url;
    if (typeof image === "string") {
      this.images.push(sha256(Buffer.from(image.replace(/^data:.*?,/, ""), "base64")));
    }
    return this.collect([part.text, part.content, part.output]);
  }
}

export class Provider extends LoopbackServer {
  readonly requests: Request[] = [];
  /** How many requests were no part of a conversation: titles, summaries and the like. */
  asides = 0;
  /** Picks requests that are no asides although they offer no tool. */
  isWanted: (request: Request) => boolean = () => false;
  script: (request: Request) => Reply | Promise<Reply> = () => ({ text: "Understood." });

  /** The last request whose new part holds this text. */
  asked(text: string): Request | undefined {
    return this.requests.findLast((request) => request.latest.includes(text));
  }

  protected fail(error: Error, response: ServerResponse): void {
    response.destroy(error);
  }

  protected async answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = incoming.url?.split("?")[0];
    const raw = await readText(incoming);
    if (path !== "/v1/messages" && path !== "/v1/responses") {
      response.writeHead(404).end();
      return;
    }
    const body = JSON.parse(raw) as Json;
    const request = new Request(body, incoming.headers["x-claude-code-session-id"]?.toString());
    const aside = path === "/v1/messages" && !(body.tools as unknown[] | undefined)?.length && !this.isWanted(request);
    if (aside) this.asides++;
    else this.requests.push(request);
    const reply = aside ? { text: "An aside." } : await this.script(request);
    const events = path === "/v1/messages" ? messageEvents : responseEvents;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events(request, reply)) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }
}

function freshId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll("-", "")}`;
}

function* messageEvents(request: Request, { text, call, promptTokens = 1000 }: Reply): Generator<Json> {
  const usage = { input_tokens: promptTokens, output_tokens: 10 };
  const message = { id: freshId("msg"), type: "message", role: "assistant", model: request.model, content: [], usage };
  const blocks: [Json, Json][] = [];
  if (text)
    blocks.push([
      { type: "text", text: "" },
      { type: "text_delta", text },
    ]);
  if (call) {
    const start = { type: "tool_use", id: freshId("toolu"), name: call.name, input: {} };
    blocks.push([start, { type: "input_json_delta", partial_json: JSON.stringify(call.input) }]);
  }
  yield { type: "message_start", message };
  for (const [index, [start, delta]] of blocks.entries()) {
    yield { type: "content_block_start", index, content_block: start };
    yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  yield { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage };
  yield { type: "message_stop" };
}

function* responseEvents(_request: Request, { text, call, promptTokens = 1000 }: Reply): Generator<Json> {
  const id = freshId("resp");
  const items: Json[] = [];
  if (text)
    items.push({ type: "message", id: freshId("msg"), role: "assistant", content: [{ type: "output_text", text }] });
  if (call) {
    const { name, namespace, input } = call;
    items.push({ type: "function_call", call_id: freshId("call"), name, namespace, arguments: JSON.stringify(input) });
  }
  yield { type: "response.created", response: { id } };
  for (const item of items) {
    yield { type: "response.output_item.added", item };
    yield { type: "response.output_item.done", item };
  }
  const usage = { input_tokens: promptTokens, output_tokens: 10, total_tokens: promptTokens + 10 };
  yield { type: "response.completed", response: { id, usage } };
}
