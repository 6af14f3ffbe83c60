// The only extension of pi as `--writer`. It offers the tools in tools.json, and relays each call to
// `snap` as an input dialog, which is the one question that an extension can put to its RPC host.

import { readFileSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function writer(pi: ExtensionAPI): void {
  for (const { name, description, inputSchema } of JSON.parse(readFileSync("tools.json", "utf8"))) {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters: inputSchema,
      async execute(_id, input, _signal, _update, context) {
        const text = (await context.ui.input(name, JSON.stringify(input))) ?? "";
        return { content: [{ type: "text", text }], details: undefined };
      },
    });
  }
}
