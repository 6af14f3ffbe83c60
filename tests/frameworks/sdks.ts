// One of the providers' own SDKs in a tool loop: node sdks.ts anthropic|openai|gemini

import { readFileSync } from "node:fs";
import { Compactor, compactingFetch, snap_lookup } from "snapctx";

const TASK = "Read the logs, and find the slow query.";
const fetch = compactingFetch();

function run(name: string | undefined, input: unknown): string {
  if (name === snap_lookup.name) return snap_lookup.execute(input);
  return readFileSync(`logs/${(input as { shard: number }).shard}.log`, "utf8");
}

async function anthropic(): Promise<string> {
  const { default: Anthropic } = await import("@anthropic-ai/sdk");
  const tool = (name: string) => ({
    name,
    input_schema: snap_lookup.parameters,
    parse: (input: unknown) => input,
    run: (input: unknown) => run(name, input),
  });
  const last = await new Anthropic({ fetch }).beta.messages.toolRunner({
    model: "claude-fable-5-2",
    max_tokens: 4096,
    thread: false,
    thinking: { type: "adaptive" },
    tools: [tool("read_log"), tool(snap_lookup.name)],
    messages: [{ role: "user", content: TASK }],
  });
  return last.content.map((block) => (block.type === "text" ? block.text : "")).join("");
}

async function openai(): Promise<string> {
  const { default: OpenAI } = await import("openai");
  const client = new OpenAI({ fetch });
  const [tools, input] = [[Compactor.tool("responses")], [{ role: "user", content: TASK }] as object[]];
  for (;;) {
    const response = await client.responses.create({ model: "gpt-5.6-sol", tools: tools as [], input: input as [] });
    const call = response.output.find((item) => item.type === "function_call");
    if (!call) return response.output_text;
    const output = run(call.name, JSON.parse(call.arguments));
    input.push(...response.output, { type: "function_call_output", call_id: call.call_id, output });
  }
}

async function gemini(): Promise<string> {
  const { GoogleGenAI } = await import("@google/genai");
  const config = { tools: [Compactor.tool("gemini")] };
  const chat = new GoogleGenAI({ httpOptions: { fetch } }).chats.create({ model: "gemini-3.8-flash", config });
  for (let reply = await chat.sendMessage({ message: TASK }); ; ) {
    const [call] = reply.functionCalls ?? [];
    if (!call) return reply.text ?? "";
    const functionResponse = { name: call.name, response: { output: run(call.name, call.args) } };
    reply = await chat.sendMessage({ message: { functionResponse } });
  }
}

console.log(await [anthropic, openai, gemini].find(({ name }) => name === process.argv[2])?.());
