// The hooks that `snap install claude` gives Claude Code: /snap, the switch at the threshold, and
// the handoff after a built-in compaction. `snap hook` decides and renders; this file only relays.

import type { EngineInterface, Register } from "claude-code";

const SNAP = "__SNAP__";
const FRAMES_GONE = "__FRAMES_GONE__";
const GONE = `${SNAP} is gone; run \`snap install claude\` again`;
const BUSY = "background work is running, which a switch would end";
const REFUSAL = `${BUSY}; use /snap when it has ended, or stop it in /tasks`;

interface Occasion {
  reason: string;
  automatic: boolean;
  mustWait: boolean;
}

interface Opening {
  /** If set, nothing else is. */
  mustWait?: true;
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
/** The ids of the tasks and scheduled prompts at the end of the last turn. */
let background: string[] = [];
/** What was rendered before a compaction, to be put back after it. */
let rescued: string | undefined;

async function hook<T>($: EngineInterface, event: string, extra: object = {}): Promise<T> {
  const { window, tokens } = (await $.session.usage()).context;
  const session = {
    client: "claude",
    id: await $.session.id(),
    transcript: (await $.session.info()).transcriptPath,
    cwd: await $.session.root(),
    window,
    tokens: tokens ?? 0,
    background,
  };
  const stdin = JSON.stringify({ ...session, ...extra });
  const run = await $.process.run([SNAP, "hook", event], { stdin, timeoutMs: 120_000 }).catch(async (error) => {
    throw (await $.fs.exists(SNAP)) ? error : new Error(GONE);
  });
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
  const { mustWait, prompt, eyeTest } = await hook<Opening>($, "begin", { attended });
  if (mustWait) throw new Error(REFUSAL);
  const tested = eyeTest && (await agrees($, eyeTest.question, "Take the test"));
  pending = { prompt, focus };
  // The opening mark keeps the turn from being taken for a request of the user's.
  await $.prompt.submit({ text: tested ? `[snap: eye test]\n${eyeTest.prompt}\n\n${prompt}` : prompt });
}

async function switchSession($: EngineInterface, focus: string, lastReply: string): Promise<void> {
  if (background.length > 0) throw new Error(REFUSAL);
  const { id, summary, refused, warning } = await hook<Switched>($, "switch", { focus, lastReply });
  const refusal = await $.session.load({ id }).then((loaded) => loaded.skip, String);
  $.ui.log(refusal ? `session ${id} holds the history up to here, but did not open: ${refusal}` : summary);
  for (const line of refused) $.ui.log(`In the draft, ${line}`);
  if (warning) $.ui.log(warning);
}

async function watchThreshold($: EngineInterface, lastReply: string): Promise<void> {
  if (!(await $.session.usage()).context.tokens || (await $.session.surface()) !== "terminal") return;
  const due = await hook<Occasion | null>($, "threshold", { lastReply });
  if (due?.mustWait) {
    $.ui.log(`${due.reason} But ${BUSY}, so the switch waits for it.`);
  } else if (due?.automatic) {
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
    // The client says only that a server has failed.
    afterHook($, async () => {
      if (!(await $.fs.exists(SNAP))) $.ui.log(GONE);
    });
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
    background = [...(event.background_tasks ?? []), ...(event.session_crons ?? [])].map(({ id }) => id);
    return next(event);
  });

  on("turn.complete", async ($, event, next) => {
    const result = await next(event);
    if (event.agentId || (pending && pending.turnId !== event.turnId)) return result;
    const asked = pending;
    pending = undefined;
    if (event.reason === "answer") {
      afterHook($, () => (asked ? switchSession($, asked.focus, event.answer) : watchThreshold($, event.answer)));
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
    // What was listed belongs to the session that has been left.
    if (event.source !== "compact" && !event.agent_id) background = [];
    if (event.source !== "compact" || event.agent_id) return result;
    const additionalContext = [...(result.additionalContext ?? []), rescued ?? FRAMES_GONE];
    rescued = undefined;
    return { ...result, additionalContext };
  });
};
