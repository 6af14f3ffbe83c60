// Anthropic Messages. Every model here binds its thinking to all that came before it.

import { type Dialect, demand, digest, freshId, type Json, list, objects, same } from "./dialect.ts";

function blocks(content: unknown): Json[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : list(content);
}

function ofType(message: Json, type: string): Json[] {
  return blocks(message.content).filter((block) => block.type === type);
}

/** The API strips Claude Code's attribution line, and shows a deferred tool only where it is loaded. */
function preamble(body: Json): Json[] {
  const system = blocks(body.system).filter(
    (block, at) => at > 0 || !String(block.text).startsWith("x-anthropic-billing-header"),
  );
  return [...list(body.tools).filter((tool) => !tool.defer_loading), ...system];
}

/** For each message, and for the reply to come, a hash of all before it but thinking. */
function bindings(body: Json): string[] {
  const hashes = [digest(preamble(body))];
  for (const { role, content } of list(body.messages)) {
    hashes.push(digest([hashes.at(-1), role, blocks(content).filter((block) => block.type !== "thinking")]));
  }
  return hashes;
}

function checkMarks(body: Json): void {
  const marked = objects([body.tools, body.system, body.messages]).filter((part) => part.cache_control);
  demand(
    marked.length + (body.cache_control ? 1 : 0) <= 4,
    "A maximum of 4 blocks with cache_control may be provided.",
  );
  const isLong = marked.map((part) => (part.cache_control as Json).ttl === "1h");
  demand(
    isLong.lastIndexOf(true) < isLong.concat(false).indexOf(false),
    "a ttl='1h' block must not come after a ttl='5m' block",
  );
  demand(!marked.some((part) => part.type === "thinking"), "thinking cannot carry cache_control");
}

function checkPairs(body: Json): void {
  const messages = list(body.messages).filter((message) => message.role !== "system");
  demand(messages[0]?.role === "user" && messages.at(-1)?.role === "user", "the user must start and end");
  let calls: unknown[] = [];
  for (const message of messages) {
    const [all, results] = [blocks(message.content), ofType(message, "tool_result")];
    demand(all.length, "all messages must have non-empty content");
    demand(
      ofType(message, "text").every((block) => String(block.text).trim()),
      "text blocks must be non-empty",
    );
    demand(
      same(results.map((block) => block.tool_use_id).sort(), calls.sort()),
      "tool_use and tool_result do not pair",
    );
    demand(
      results.every((block, at) => all[at] === block),
      "tool_result blocks must come first",
    );
    calls = ofType(message, "tool_use").map((block) => block.id);
  }
  for (const { tool_name } of objects(messages).filter((part) => part.type === "tool_reference")) {
    demand(
      list(body.tools).some((tool) => tool.name === tool_name),
      `Tool reference '${tool_name}' not found`,
    );
  }
}

function asksToThink(body: Json): boolean {
  return ["enabled", "adaptive"].includes(String((body.thinking as Json | undefined)?.type));
}

function checkThinking(body: Json): void {
  const dropsStale = objects(body.thinking).some((part) => part.prefix_mismatch_behavior === "drop_block");
  const expected = bindings(body);
  let opener: Json | undefined;
  for (const [at, message] of list(body.messages).entries()) {
    for (const { signature } of ofType(message, "thinking")) {
      const rule = `messages.${at}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation.`;
      demand(dropsStale || signature === expected[at], rule);
    }
    if (message.role === "assistant") opener ??= message;
    else if (message.role === "user" && !ofType(message, "tool_result").length) opener = undefined;
    else if (message.role === "user" && ofType(message, "text").length) opener = undefined;
  }
  // With adaptive thinking a reply may have none.
  if (opener && (body.thinking as Json | undefined)?.type === "enabled") {
    demand(blocks(opener.content)[0]?.type === "thinking", "a final `assistant` turn must start with a thinking block");
  }
}

export const anthropic: Dialect = {
  path: /\/v1\/messages$/,
  charsPerToken: 2.6,
  imageTokens: (width, height) => Math.ceil(width / 28) * Math.ceil(height / 28),
  preamble,
  history: (body) => list(body.messages),
  isReply: (message) => message.role === "assistant",
  check(body) {
    checkMarks(body);
    checkPairs(body);
    checkThinking(body);
  },
  tooLong: (tokens, window) => `prompt is too long: ${tokens} tokens > ${window} maximum`,
  error: (message) => ({ type: "error", error: { type: "invalid_request_error", message } }),
  reply(body, { text, call, thinks = asksToThink(body) }, { prompt, cached, output }) {
    const content: Json[] = [];
    const events: Json[] = [];
    const add = (block: Json, blank: Json, ...deltas: Json[]) => {
      const index = content.push(block) - 1;
      events.push({ type: "content_block_start", index, content_block: { ...block, ...blank } });
      events.push(...deltas.map((delta) => ({ type: "content_block_delta", index, delta })));
      events.push({ type: "content_block_stop", index });
    };
    if (thinks) {
      const [thinking, signature] = ["What is next?", bindings(body).at(-1)];
      const deltas = [
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature },
      ];
      add({ type: "thinking", thinking, signature }, { thinking: "", signature: "" }, ...deltas);
    }
    if (text) add({ type: "text", text }, { text: "" }, { type: "text_delta", text });
    if (call) {
      const delta = { type: "input_json_delta", partial_json: JSON.stringify(call.input) };
      add({ type: "tool_use", id: freshId("toolu"), name: call.name, input: call.input }, { input: {} }, delta);
    }
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: prompt - cached,
      output_tokens: output,
    };
    const message = { id: freshId("msg"), type: "message", role: "assistant", model: body.model, content: [], usage };
    const delta = { stop_reason: call ? "tool_use" : "end_turn" };
    return {
      events: [
        { type: "message_start", message },
        ...events,
        { type: "message_delta", delta, usage },
        { type: "message_stop" },
      ],
      whole: { ...message, ...delta, content },
    };
  },
};
