// A `fetch` that compacts requests on their way out, and the lookup tool that goes with it.

import { native } from "./native.js";
import type { FetchOptions, LookupInput } from "./types.js";

/** Compacts the requests of any number of conversations. All else, and every reply, is untouched. */
export function compactingFetch(options: FetchOptions = {}): typeof fetch {
  const { fetch: inner, conversations, on_request, step, keep_thinking, lean, ...rest } = options;
  const compacting = JSON.stringify({ step, keep_thinking, lean });
  const interceptor = new native.Interceptor(compacting, JSON.stringify(rest), conversations);
  const warned = new Set<string>();
  const warnOnce = (warning: string) => {
    if (!warned.has(warning)) process.emitWarning(warning);
    warned.add(warning);
  };
  // Taken now, so that the result may itself become the global one.
  const send = inner ?? globalThis.fetch;

  return async (input, init) => {
    const request = typeof input === "object" && "url" in input ? input : undefined;
    const url = request?.url ?? String(input);
    const path = URL.canParse(url) ? new URL(url).pathname : "";
    const headers = new Headers(init?.headers ?? request?.headers);
    const method = init?.method ?? request?.method ?? "GET";
    // A form's boundary is chosen when it is sent, and no API takes a history in one.
    const isForm = init?.body instanceof FormData || init?.body instanceof URLSearchParams;
    if (isForm || !native.Interceptor.takes(method, path, [...headers.keys()])) {
      return send(input, init);
    }
    const given = init?.body ?? request?.body;
    if (!given) return send(input, init);
    const isText = typeof given === "string";
    const original = isText
      ? Buffer.from(given)
      : Buffer.from(await new Response(given).arrayBuffer());
    const rewritten = await interceptor.rewrite(path, original);
    const { figures, warning } = JSON.parse(rewritten.rest);
    if (warning) warnOnce(`snapctx cannot compact a request: ${warning}`);
    if (figures?.warning) warnOnce(`snapctx: ${figures.warning}`);
    try {
      if (figures) on_request?.(figures);
    } catch (error) {
      // An SDK would report it as a failed connection, and send nothing.
      warnOnce(`snapctx: on_request failed: ${error}`);
    }
    if (isText && !rewritten.body) return send(input, init);
    // `fetch` works the length out anew.
    headers.delete("content-length");
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    // Node cannot send bytes a second time after a redirect, but it can a string.
    const body = rewritten.body?.toString() ?? new Blob([original]);
    return send(input, { ...init, headers, body });
  };
}

const { name, description, parameters } = JSON.parse(native.Compactor.tool("responses"));

/**
 * The tool for a model behind `compactingFetch`, as Vercel's AI SDK takes it. `execute` returns a slip,
 * which that fetch replaces with the answer from the conversation's own history.
 */
export const snap_lookup = {
  name: name as "snap_lookup",
  description: description as string,
  /** The JSON Schema of its input. */
  parameters: parameters as { type: "object"; properties: Record<string, object> },
  /** The same as a Standard Schema. A wrong input gets its error as the answer. */
  inputSchema: {
    "~standard": {
      version: 1 as const,
      vendor: "snapctx",
      validate: (value: unknown) => ({ value: value as LookupInput }),
      jsonSchema: {
        input: (): Record<string, unknown> => structuredClone(parameters),
        output: (): Record<string, unknown> => structuredClone(parameters),
      },
    },
  },
  execute: (input: unknown): string => native.Interceptor.lookupSlip(JSON.stringify(input ?? {})),
};
