// The hooks that `snap install claude` gives Claude Code: /snap, the switch at the threshold, and
// the handoff after a built-in compaction. `snap hook` decides and renders; this file only relays.

import type { EngineInterface, Register } from "claude-code";

const SNAP = "__SNAP__";
const FRAMES_GONE = "__FRAMES_GONE__";

interface Opening {
  prompt: string;
  eyeTest: { question: string; prompt: string } | null;
}

interface Switched {
  id: string;
  summary: string;
  /** The lines of the draft that were not taken, each with its reason. */
  refused: string[];
  /** Says so if the agent was asked for a draft and wrote none. */
  warning: string | null;
}

/** Set from the request for a draft to the end of the turn that answers it. */
let pending: { prompt: string; focus: string; turnId?: string } | undefined;
/** Tasks and scheduled prompts at the end of the last turn. */
let backgroundTasks = 0;
/** What was rendered before a compaction, to be put back after it. */
let rescued: string | undefined;

async function hook<T>($: EngineInterface, event: string, extra: object = {}): Promise<T> {
  const session = {
    client: "claude",
    id: await $.session.id(),
    transcript: (await $.session.info()).transcriptPath,
    cwd: await $.session.root(),
    window: (await $.session.usage()).context.window,
  };
  const stdin = JSON.stringify({ ...session, ...extra });
  const run = await $.process.run([SNAP, "hook", event], { stdin, timeoutMs: 120_000 });
  if (run.exitCode !== 0) throw new Error(run.stderr.trim() || `exit status ${run.exitCode}`);
  return JSON.parse(run.stdout);
}

/** A failure is shown to the user, and the session goes on as it would have. */
async function reporting($: EngineInterface, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    pending = undefined;
    $.ui.log(`nothing was changed: ${error instanceof Error ? error.message : error}`);
  }
}

/** The client takes no prompt, question or new session from inside a hook. */
function afterHook($: EngineInterface, work: () => Promise<void>): void {
  $.clock.after(100, () => reporting($, work));
}

async function agrees($: EngineInterface, question: string, yes: string): Promise<boolean> {
  const answer = await $.ui.ask(question, { header: "snap", options: [yes, "Not now"] }).catch(() => "");
  return answer === yes;
}

async function askForDraft($: EngineInterface, focus: string, attended: boolean): Promise<void> {
  const { prompt, eyeTest } = await hook<Opening>($, "begin", { attended });
  const tested = eyeTest && (await agrees($, eyeTest.question, "Take the test"));
  pending = { prompt, focus };
  // The opening mark keeps the turn from being taken for a request of the user's.
  await $.prompt.submit({ text: tested ? `[snap: eye test]\n${eyeTest.prompt}\n\n${prompt}` : prompt });
}

async function switchSession($: EngineInterface, focus: string, lastReply: string): Promise<void> {
  if (backgroundTasks > 0) throw new Error("background work is running; use /snap when it has ended");
  const { id, summary, refused, warning } = await hook<Switched>($, "switch", { focus, lastReply });
  const refusal = await $.session.load({ id }).then((loaded) => loaded.skip, String);
  $.ui.log(refusal ? `session ${id} holds the history up to here, but did not open: ${refusal}` : summary);
  for (const line of refused) $.ui.log(`In the draft, ${line}`);
  if (warning) $.ui.log(warning);
}

async function watchThreshold($: EngineInterface): Promise<void> {
  const { tokens } = (await $.session.usage()).context;
  if (!tokens || backgroundTasks > 0 || (await $.session.surface()) !== "terminal") return;
  const due = await hook<{ automatic: boolean; reason: string } | null>($, "threshold", { tokens });
  if (due?.automatic) {
    $.ui.log(due.reason);
    await askForDraft($, "", false);
  } else if (due && (await agrees($, `${due.reason} Switch now?`, "Switch"))) {
    await askForDraft($, "", true);
  }
}

export const register: Register = (on) => {
  on("session.start", async ($, event, next) => {
    const description = "Continue in a fresh session that keeps the whole history";
    await $.command.register({ name: "snap", description, argumentHint: "[focus]" });
    return next(event);
  });

  on("command.run", { command: "snap" }, ($, event) => {
    afterHook($, () => askForDraft($, event.args, true));
    return {};
  });

  // A prompt that the user had queued may run first.
  on("turn.start", (_, event, next) => {
    if (pending && event.text.includes(pending.prompt.trim())) pending.turnId = event.turnId;
    return next(event);
  });

  // Only this event counts background shells.
  on("classic.Stop", (_, event, next) => {
    backgroundTasks = (event.background_tasks?.length ?? 0) + (event.session_crons?.length ?? 0);
    return next(event);
  });

  on("turn.complete", async ($, event, next) => {
    const result = await next(event);
    if (event.agentId || (pending && pending.turnId !== event.turnId)) return result;
    const asked = pending;
    pending = undefined;
    if (event.reason === "answer") {
      afterHook($, () => (asked ? switchSession($, asked.focus, event.answer) : watchThreshold($)));
    } else if (asked) {
      $.ui.log("nothing was changed: the turn did not finish. Use /snap again, or `snap resume` in a shell");
    }
    return result;
  });

  on("classic.PreCompact", async ($, event, next) => {
    if (event.agent_id) return next(event);
    rescued = undefined;
    await reporting($, async () => {
      const lastReply = (await $.session.messages()).findLast((row) => row.role === "assistant" && row.text)?.text;
      rescued = await hook<string>($, "rescue", { focus: event.custom_instructions, lastReply });
    });
    return next(event);
  });

  on("classic.SessionStart", async (_, event, next) => {
    const result = await next(event);
    if (event.source !== "compact" || event.agent_id) return result;
    const additionalContext = [...(result.additionalContext ?? []), rescued ?? FRAMES_GONE];
    rescued = undefined;
    return { ...result, additionalContext };
  });
};
