// OpenAI Chat Completions.

import { checkBreakpoints, type Dialect, demand, freshId, list, OPENAI } from "./dialect.ts";

export const chat: Dialect = {
  ...OPENAI,
  path: /\/chat\/completions$/,
  preamble: (body) => [body.tools],
  history: (body) => list(body.messages),
  isReply: (message) => message.role === "assistant",
  check(body) {
    checkBreakpoints(body);
    let waiting = new Set<unknown>();
    for (const message of list(body.messages)) {
      const hasImage = list(message.content).some((part) => part.type === "image_url");
      demand(message.role === "user" || !hasImage, "Image URLs are only allowed for messages with role 'user'.");
      if (message.role === "tool") {
        demand(waiting.delete(message.tool_call_id), "A 'tool' message must answer a preceding 'tool_calls'.");
      } else {
        demand(!waiting.size, "'tool_calls' must be followed by a 'tool' message for each call.");
        waiting = new Set(list(message.tool_calls).map((call) => call.id));
      }
    }
    demand(!waiting.size, "The last 'tool_calls' have no 'tool' message.");
  },
  reply(body, { text, call }, { prompt, cached, output }) {
    const made = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const tool_calls = made && [{ index: 0, id: freshId("call"), type: "function", function: made }];
    const message = { role: "assistant", content: text ?? null, tool_calls };
    const finish_reason = call ? "tool_calls" : "stop";
    const head = { id: freshId("chatcmpl"), created: 1, model: body.model };
    const usage = {
      prompt_tokens: prompt,
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens: output,
      total_tokens: prompt + output,
    };
    return {
      events: [
        { ...head, choices: [{ index: 0, delta: message }] },
        { ...head, choices: [{ index: 0, delta: {}, finish_reason }] },
        { ...head, choices: [], usage },
        "[DONE]",
      ],
      whole: { ...head, choices: [{ index: 0, message, finish_reason }], usage },
    };
  },
};
