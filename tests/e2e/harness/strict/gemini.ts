// Gemini's generateContent, and the envelope in which a Google login sends it.

import { type Dialect, demand, digest, type Json, list, same } from "./dialect.ts";

function request(body: Json): Json {
  return (body.request as Json | undefined) ?? body;
}

function named(content: Json, kind: "functionCall" | "functionResponse"): unknown[] {
  return list(content.parts).flatMap((part) => (part[kind] ? [(part[kind] as Json).name] : []));
}

function signature({ name, args }: Json): string {
  return btoa(digest([name, args]));
}

export const gemini: Dialect = {
  path: /:(streamG|g)enerateContent$/,
  charsPerToken: 3.2,
  imageTokens: () => 1120,
  preamble: (body) => [request(body).tools, request(body).systemInstruction],
  history: (body) => list(request(body).contents),
  isReply: (content) => content.role === "model",
  check(body) {
    const contents = list(request(body).contents);
    let calls: unknown[] = [];
    for (const [at, content] of contents.entries()) {
      demand(list(content.parts).length, "contents.parts must not be empty.");
      demand(
        same(named(content, "functionResponse"), calls),
        "The function response parts must match the function call parts of the turn before.",
      );
      calls = named(content, "functionCall");
      const first = list(content.parts).find((part) => part.functionCall);
      if (!first) continue;
      demand(
        contents[at - 1]?.role === "user",
        "A function call turn must come immediately after a user turn or a function response turn.",
      );
      const valid = [signature(first.functionCall as Json), "skip_thought_signature_validator"];
      const isOpen = contents
        .slice(at)
        .every((later) => later.role === "model" || named(later, "functionResponse").length);
      demand(
        !isOpen || valid.includes(String(first.thoughtSignature)),
        "Function call is missing a thought_signature.",
      );
    }
    demand(!calls.length, "A function call has no response.");
  },
  tooLong: (tokens, window) =>
    `The input token count (${tokens}) exceeds the maximum number of tokens allowed (${window}).`,
  error: (message) => ({ error: { code: 400, status: "INVALID_ARGUMENT", message } }),
  reply(body, { text, call }, { prompt, cached, output }) {
    const functionCall = call && { name: call.name, args: call.input };
    const parts = [
      ...(text ? [{ text }] : []),
      ...(functionCall ? [{ functionCall, thoughtSignature: signature(functionCall) }] : []),
    ];
    const response = {
      candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: {
        promptTokenCount: prompt,
        cachedContentTokenCount: cached,
        candidatesTokenCount: output,
        totalTokenCount: prompt + output,
      },
    };
    const whole = body.request ? { response } : response;
    return { events: [whole], whole };
  },
};
