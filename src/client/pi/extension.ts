// The extension that `snap install pi` gives pi: every compaction becomes a bundle, with no summary
// request. `snap hook` renders; this file only relays.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

const SNAP = "__SNAP__";
const FRAMES_GONE = "__FRAMES_GONE__";
const GONE = `${SNAP} is gone; run \`snap install pi\` again`;

/** A piece of the bundle's message: text, or the path of a frame. */
type Part = { text: string } | { frame: string };

interface Opening {
  prompt: string;
  eyeTest: { question: string; prompt: string } | null;
}

interface Replacement {
  summary: string;
  parts: Part[];
  /** The lines of the latest draft that were not taken, each with its reason. */
  refused: string[];
  /** Says so if the agent was asked for a draft and wrote none. */
  warning: string | null;
}

function hook<T>(context: ExtensionContext, event: string, extra: object): Promise<T> {
  if (!existsSync(SNAP)) return Promise.reject(new Error(GONE));
  const session = {
    client: "pi",
    id: context.sessionManager.getSessionId(),
    transcript: context.sessionManager.getSessionFile() ?? "",
    cwd: context.cwd,
    model: context.model?.id,
    window: context.model?.contextWindow,
    vision: context.model?.input.includes("image"),
  };
  return new Promise<string>((resolve, reject) => {
    const child = execFile(SNAP, ["hook", event], { maxBuffer: 1 << 28 }, (error, stdout, stderr) =>
      error ? reject(new Error(stderr.trim() || error.message)) : resolve(stdout),
    );
    // If the command ends before reading, its exit status tells why.
    child.stdin?.on("error", () => {}).end(JSON.stringify({ ...session, ...extra }));
  }).then(JSON.parse);
}

function tell(context: ExtensionContext, text: string, level: "warning" | "error"): void {
  if (context.hasUI) context.ui.notify(`snap: ${text}`, level);
  else console.error(`snap: ${text}`);
}

/** A failure is shown to the user, and pi goes on as it would have. */
async function reporting<T>(context: ExtensionContext, outcome: string, work: () => Promise<T>) {
  try {
    return await work();
  } catch (error) {
    tell(context, `${outcome}: ${error instanceof Error ? error.message : error}`, "error");
    return undefined;
  }
}

async function content(part: Part) {
  if ("text" in part) return { type: "text" as const, text: part.text };
  return { type: "image" as const, mimeType: "image/png", data: await readFile(part.frame, "base64") };
}

export default function snap(pi: ExtensionAPI): void {
  /** Set from the request for a draft to the end of the turn that answers it. */
  let pending: { focus: string } | undefined;
  /** Whether the next compaction follows that answer. */
  let asked = false;
  /** Held until a compaction has ended, since that redraws the screen. */
  let warnings: string[] = [];

  if (existsSync(SNAP)) pi.registerMcpServer("snap", { command: SNAP, args: ["mcp"], exposure: "direct" });
  else pi.on("session_start", (_, context) => tell(context, GONE, "error"));

  pi.registerCommand("snap", {
    description: "Write the handoff, then compact into a bundle that keeps the whole history",
    handler: (focus, context) =>
      reporting(context, "nothing was changed", async () => {
        await context.waitForIdle();
        const { prompt, eyeTest } = await hook<Opening>(context, "begin", { attended: context.hasUI });
        const tested = eyeTest && (await context.ui.confirm("snap", eyeTest.question));
        pending = { focus };
        const text = tested ? `${eyeTest.prompt}\n\n${prompt}` : prompt;
        pi.sendMessage({ customType: "snap", content: text, display: true }, { triggerTurn: true });
      }),
  });

  pi.on("agent_settled", (event, context) => {
    const onComplete = () => {
      for (const warning of warnings.splice(0)) tell(context, warning, "warning");
    };
    asked = pending !== undefined && !event.aborted;
    if (asked) context.compact({ customInstructions: pending?.focus, onComplete });
    pending = undefined;
  });

  pi.on("session_before_compact", (event, context) =>
    reporting(context, "pi will summarise instead", async () => {
      const { firstKeptEntryId, tokensBefore } = event.preparation;
      const request = { focus: event.customInstructions, asked };
      asked = false;
      const { summary, parts, refused, warning } = await hook<Replacement>(context, "replace", request);
      warnings = refused.map((line) => `In the draft, ${line}`).concat(warning ?? []);
      return { compaction: { summary, firstKeptEntryId, tokensBefore, details: { snap: parts } } };
    }),
  );

  // A compaction entry holds only text, so the frames take its place in each request.
  pi.on("context", (event, context) =>
    reporting(context, "sending the handoff without its frames", async () => {
      const entry = context.sessionManager.getBranch().findLast((entry) => entry.type === "compaction");
      const parts = (entry?.details as { snap?: Part[] } | undefined)?.snap;
      const at = event.messages.findIndex((message) => message.role === "compactionSummary");
      const standIn = event.messages[at];
      if (standIn?.role !== "compactionSummary") return undefined;
      if (!parts) {
        // pi wrote this summary itself, and it may still point to frames.
        return { messages: event.messages.with(at, { ...standIn, summary: `${standIn.summary}\n\n${FRAMES_GONE}` }) };
      }
      const message = { role: "user" as const, content: await Promise.all(parts.map(content)), timestamp: 0 };
      return { messages: event.messages.with(at, message) };
    }),
  );
}
