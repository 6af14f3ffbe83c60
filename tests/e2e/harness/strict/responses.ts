// OpenAI Responses, without stored state. Each reply opens with reasoning that names the item after it.

import { checkBreakpoints, type Dialect, demand, freshId, type Json, list, OPENAI } from "./dialect.ts";

/** What ties an item to its reasoning. Clients may leave out `id`. */
function mark(item: Json | undefined): string {
  return btoa(encodeURIComponent(String(item?.call_id ?? list(item?.content)[0]?.text).slice(0, 60)));
}

export const responses: Dialect = {
  ...OPENAI,
  path: /\/responses$/,
  preamble: (body) => [body.tools, body.instructions],
  history: (body) => list(body.input),
  isReply: (item) => item.role === "assistant" || /_call$/.test(String(item.type)),
  check(body) {
    checkBreakpoints(body);
    const items = list(body.input);
    const waiting = new Set<unknown>();
    for (const [at, item] of items.entries()) {
      if (/_call$/.test(String(item.type))) waiting.add(item.call_id);
      if (/_output$/.test(String(item.type)))
        demand(waiting.delete(item.call_id), `No tool call found for output ${item.call_id}.`);
      if (item.type === "reasoning") {
        demand(
          item.encrypted_content === mark(items[at + 1]),
          `Item ${at} of type 'reasoning' was provided without its required following item.`,
        );
      } else if (/_call$/.test(String(item.type))) {
        const before = items[at - 1];
        demand(
          before?.type === "reasoning" || before?.role === "assistant",
          `Item ${at} was provided without its required 'reasoning' item.`,
        );
      }
    }
    demand(!waiting.size, `No tool output found for function call ${[...waiting]}.`);
  },
  reply(body, { text, call }, { prompt, cached, output }) {
    const items: Json[] = [];
    if (text) {
      const content = [{ type: "output_text", text, annotations: [] }];
      items.push({ type: "message", id: freshId("msg"), role: "assistant", status: "completed", content });
    }
    if (call) {
      const { name, namespace, input } = call;
      const kind =
        typeof input === "string"
          ? { type: "custom_tool_call", id: freshId("ctc"), input }
          : { type: "function_call", id: freshId("fc"), arguments: JSON.stringify(input) };
      items.push({ ...kind, call_id: freshId("call"), name, namespace, status: "completed" });
    }
    items.unshift({ type: "reasoning", id: freshId("rs"), summary: [], encrypted_content: mark(items[0]) });
    const usage = {
      input_tokens: prompt,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: prompt + output,
    };
    const opened = { id: freshId("resp"), object: "response", created_at: 1, model: body.model };
    const whole = { ...opened, status: "completed", output: items, usage };
    const itemEvents = items.flatMap((item, output_index) => {
      const delta = {
        type: "response.output_text.delta",
        output_index,
        item_id: item.id,
        content_index: 0,
        delta: text,
      };
      const isText = item.type === "message";
      return [
        { type: "response.output_item.added", output_index, item: isText ? { ...item, content: [] } : item },
        ...(isText ? [delta] : []),
        { type: "response.output_item.done", output_index, item },
      ];
    });
    const events = [
      { type: "response.created", response: opened },
      ...itemEvents,
      { type: "response.completed", response: whole },
    ];
    return { events, whole };
  },
};
