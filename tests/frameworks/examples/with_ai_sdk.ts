// Vercel's AI SDK, streaming over Anthropic's Messages API.

import { readFile } from "node:fs/promises";
import { createAnthropic } from "@ai-sdk/anthropic";
import { stepCountIs, streamText, tool } from "ai";
import { compactingFetch, snap_lookup } from "snapctx";
import { z } from "zod";

const read_log = tool({
  description: "The log of one shard.",
  inputSchema: z.object({ shard: z.number() }),
  execute: ({ shard }) => readFile(`logs/${shard}.log`, "utf8"),
});

const anthropic = createAnthropic({ fetch: compactingFetch() });
const agent = { model: anthropic("claude-fable-5-2"), tools: { read_log, snap_lookup } };

const result = streamText({
  ...agent,
  prompt: "Read the logs, and find the slow query.",
  providerOptions: { anthropic: { thinking: { type: "adaptive" }, cacheControl: { type: "ephemeral" } } },
  stopWhen: stepCountIs(200),
});
console.log(await result.text);
