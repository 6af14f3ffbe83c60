// A provider on loopback that speaks four APIs, refuses what they refuse, and reports the usage of
// what it was really sent.

import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync, zstdDecompressSync } from "node:zlib";
import { LoopbackServer } from "../loopback.ts";
import { anthropic } from "./anthropic.ts";
import { chat } from "./chat.ts";
import { type Dialect, demand, digest, type Json, objects, Refusal, type Step } from "./dialect.ts";
import { gemini } from "./gemini.ts";
import { responses } from "./responses.ts";

const PNG = /^(?:data:image\/png;base64,)?(iVBORw0KGgo[\w+/]{22})/;
/** Fields that the model does not read. */
const UNREAD =
  /^(type|role|id|call_id|tool_use_id|tool_call_id|signature|thoughtSignature|encrypted_content|cache_control)$/;

function strings(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => (UNREAD.test(key) ? [] : strings(inner)));
}

function textOf(value: unknown): string {
  return strings(value)
    .filter((text) => !PNG.test(text))
    .join("\n");
}

function tokensOf(dialect: Dialect, value: unknown): number {
  const one = (text: string) => {
    const header = Buffer.from(text.match(PNG)?.[1] ?? "", "base64");
    return header.length
      ? dialect.imageTokens(header.readUInt32BE(16), header.readUInt32BE(20))
      : text.length / dialect.charsPerToken;
  };
  return Math.ceil(strings(value).reduce((sum, text) => sum + one(text), 0));
}

/** One request for a reply, in any of the APIs. */
export class Asked {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Json;
  /** Every text of the conversation. */
  readonly text: string;
  /** The texts since the last reply. */
  readonly latest: string;
  readonly images: number;
  readonly tokens: number;
  readonly charsPerToken: number;
  /** The names of the tools that the model sees. */
  readonly tools: string[];
  refusal: string | undefined;

  constructor(dialect: Dialect, { url = "", headers }: IncomingMessage, body: Json) {
    const [preamble, history] = [dialect.preamble(body), dialect.history(body)];
    const offered = objects([preamble, history.filter((item) => item.type === "additional_tools")]);
    this.path = url;
    this.headers = headers;
    this.body = body;
    this.text = textOf([preamble, history]);
    this.latest = textOf(history.slice(history.findLastIndex(dialect.isReply) + 1));
    this.images = strings(history).filter((text) => PNG.test(text)).length;
    this.tokens = tokensOf(dialect, [preamble, history]);
    this.charsPerToken = dialect.charsPerToken;
    this.tools = offered.flatMap(({ name }) => (typeof name === "string" ? [name] : []));
  }
}

export class StrictProvider extends LoopbackServer {
  readonly requests: Asked[] = [];
  /** The method and path of every other request. */
  readonly others: string[] = [];
  /** What the script threw. */
  readonly failures: unknown[] = [];
  window = 200_000;
  script: (asked: Asked) => Step | Promise<Step> = () => ({ text: "Understood." });
  /** Answers to other paths, by how the path ends. */
  readonly fixed: Record<string, Json> = {};
  private readonly cache = new Set<string>();

  protected fail(error: Error, response: ServerResponse): void {
    // Clients do not retry this status.
    this.failures.push(error);
    response.writeHead(400).end(String(error));
  }

  protected async answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (status: number, value: unknown) => {
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    };
    const path = incoming.url?.split("?")[0] ?? "";
    const raw = await buffer(incoming);
    const decode = { gzip: gunzipSync, zstd: zstdDecompressSync }[incoming.headers["content-encoding"] ?? ""];
    const parse = (): Json => JSON.parse((decode?.(raw) ?? raw).toString());
    const dialect = [anthropic, responses, chat, gemini].find((dialect) => dialect.path.test(path));
    if (!dialect || incoming.method !== "POST") {
      this.others.push(`${incoming.method} ${path}`);
      if (path.endsWith("/count_tokens"))
        return send(200, { input_tokens: new Asked(anthropic, incoming, parse()).tokens });
      if (path.endsWith(":countTokens")) return send(200, { totalTokens: new Asked(gemini, incoming, parse()).tokens });
      const fixed = Object.entries(this.fixed).find(([end]) => path.endsWith(end));
      return send(fixed ? 200 : incoming.headers.upgrade ? 426 : 404, fixed?.[1] ?? {});
    }
    const asked = new Asked(dialect, incoming, parse());
    this.requests.push(asked);
    try {
      dialect.check(asked.body);
      demand(asked.tokens <= this.window, dialect.tooLong(asked.tokens, this.window));
      const isPlan = "chatgpt-account-id" in asked.headers;
      demand(
        !isPlan || !objects(asked.body).some((part) => "prompt_cache_breakpoint" in part),
        "Unsupported parameter: prompt_cache_breakpoint",
      );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      asked.refusal = error.message;
      return send(400, dialect.error(error.message));
    }
    const step = await this.script(asked);
    const usage = {
      prompt: asked.tokens,
      cached: this.readCache(dialect, asked.body),
      output: tokensOf(dialect, step),
    };
    const { events, whole } = dialect.reply(asked.body, step, usage);
    if (!asked.body.stream && !path.includes(":stream")) return send(200, whole);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) {
      if (typeof event !== "string" && event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  /** The tokens of the longest run of whole messages that an earlier request began with too. */
  private readCache(dialect: Dialect, body: Json): number {
    const parts = [dialect.preamble(body), ...dialect.history(body)];
    let [prefix, known] = ["", 0];
    for (const part of parts) {
      prefix = digest([prefix, part]);
      if (this.cache.has(prefix)) known++;
      this.cache.add(prefix);
    }
    return tokensOf(dialect, parts.slice(0, known));
  }
}
