// The extension that `snap run` gives pi: providers go through the proxy, and the agent gets snap's tools.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** Empty when the run only measures. */
const SNAP: string = "__SNAP__";

/** By provider: the address that the proxy stands for, and the proxy's own. */
const detours: Record<string, { from: string; to: string }> = JSON.parse(process.env.SNAP_PI_DETOURS ?? "{}");

export default function snapRun(pi: ExtensionAPI): void {
  // Only now is it known what other extensions, snap's installed one among them, have registered.
  pi.on("session_start", (_event, context) => {
    if (SNAP && !pi.getMcpServers().some(({ name }) => name === "snap")) {
      pi.registerMcpServer("snap", { command: SNAP, args: ["mcp", "--proxied"], exposure: "direct" });
    }
    // A provider whose models have another address is left alone, or its key would go to the wrong host.
    const all = context.modelRegistry.getAll();
    for (const [name, { from, to }] of Object.entries(detours)) {
      const models = all.filter((model) => model.provider === name);
      if (models.length && models.every((model) => model.baseUrl === from)) pi.registerProvider(name, { baseUrl: to });
    }
  });
}
