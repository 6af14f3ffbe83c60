// A client's terminal interface, run in a private tmux server. Every step waits on what it expects.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "./clients.ts";
import { PATIENCE_MS, type World } from "./world.ts";

const POLL_MS = 100;
const REPEAT_MS = 4_000;
let opened = 0;

export class Terminal {
  private readonly world: World;
  private readonly socket = `tmux-${opened++}`;
  private closed = false;

  private constructor(world: World) {
    this.world = world;
  }

  static async open(world: World, ...command: string[]): Promise<Terminal> {
    const terminal = new Terminal(world);
    const keepScreen = ["set-option", "-g", "remain-on-exit", "on", ";"];
    await terminal.tmux(...keepScreen, "new-session", "-d", "-x", "200", "-y", "60", "env", ...command);
    world.cleanups.push(() => terminal.close());
    return terminal;
  }

  private tmux(...args: string[]): Promise<string> {
    return this.world.run("tmux", "-S", join(this.world.root, this.socket), ...args);
  }

  screen(): Promise<string> {
    return this.tmux("capture-pane", "-p", "-J");
  }

  /** Waits until `probe` gives something, and fails with the screen if it never does. */
  async until<T>(what: string, probe: () => T | Promise<T>): Promise<NonNullable<T>> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const found = await probe();
      if (found) return found;
    }
    throw new Error(`gave up waiting for ${what}; the screen shows:\n${await this.screen()}`);
  }

  async shows(text: string): Promise<void> {
    await this.until(`"${text}"`, async () => (await this.screen()).includes(text));
  }

  /** Waits for what a client shows only once it takes input. */
  async ready(client: Client): Promise<void> {
    const footer = { claude: /for shortcuts|shift\+tab/, codex: /for shortcuts/, pi: /\(auto\)/ }[client];
    await this.until(`${client}'s prompt`, async () => footer.test(await this.screen()));
  }

  /** Waits for the turn to end. */
  async idle(): Promise<void> {
    await this.until("the turn to end", async () => !(await this.screen()).includes("to interrupt"));
  }

  async press(...keys: string[]): Promise<void> {
    await this.tmux("send-keys", ...keys);
  }

  /**
   * Presses `choice` and Enter until `isDone`. Clients take an Enter that comes right after other keys for part
   * of a paste, and ignore one that comes right after a dialog has opened.
   */
  async confirm(
    what: string,
    isDone: (screen: string) => boolean | Promise<boolean>,
    ...choice: string[]
  ): Promise<void> {
    await this.repeat(what, isDone, ...choice, "Enter");
  }

  /** Presses `keys` until `isDone`, and leaves a busy client time to act on each press. */
  async repeat(what: string, isDone: (screen: string) => boolean | Promise<boolean>, ...keys: string[]): Promise<void> {
    await sleep(2 * POLL_MS);
    let pressedAt = 0;
    await this.until(what, async () => {
      if (pressedAt > 0 && (await isDone(await this.screen()))) return true;
      if (Date.now() - pressedAt < REPEAT_MS) return false;
      await this.press(...keys);
      pressedAt = Date.now();
      return false;
    });
  }

  /** Whether the cursor's row holds `text`. */
  async isTyped(text: string): Promise<boolean> {
    const row = Number(await this.tmux("display-message", "-p", "#{cursor_y}"));
    return (await this.tmux("capture-pane", "-p")).split("\n")[row]?.includes(text) ?? false;
  }

  /** Waits for the prompt that a rewind gives back, and clears it. */
  async discard(prompt: string): Promise<void> {
    await this.until(`"${prompt}" back at the prompt`, () => this.isTyped(prompt));
    await this.press("C-e", "C-u");
  }

  /** Takes the first choice of the dialog that shows `question`. */
  async accept(question: string, hint = question): Promise<void> {
    await this.shows(question);
    await this.confirm(`the dialog "${question}" to close`, (screen) => !screen.includes(hint));
  }

  /** Types a line at the prompt and sends it. */
  async send(line: string): Promise<void> {
    const isTyped = () => this.isTyped(line);
    await this.tmux("send-keys", "-l", line);
    await this.until(`"${line}" at the prompt`, isTyped);
    // While a client redraws, its cursor leaves the line for a moment.
    let pollsGone = 0;
    await this.confirm(`"${line}" to be sent`, async () => {
      pollsGone = (await isTyped()) ? 0 : pollsGone + 1;
      return pollsGone > 2;
    });
  }

  /** Ends the client. The end of the test does that too. */
  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    // The pane's program leads its own process group, which holds whatever it started.
    const group = -Number(await this.tmux("display-message", "-p", "#{pane_pid}"));
    await this.tmux("kill-server");
    try {
      process.kill(group, "SIGKILL");
    } catch {
      // It has ended already.
    }
  }
}

/** Types Ctrl-C, Ctrl-Z and `fg` at `$SNAP run -- node $CHILD`, whose child counts interrupts and exits with 40 more. */
export async function interruptAndSuspend(world: World, greeting: string): Promise<void> {
  const terminal = await Terminal.open(world, "bash", "--norc");
  await terminal.press('"$SNAP" run -- node "$CHILD"', "Enter");
  await terminal.shows(greeting);
  await terminal.press("C-c");
  await terminal.shows("interrupts: 1");
  await terminal.press("C-z");
  await terminal.shows("Stopped");
  await terminal.press('fg; echo "status $?"', "Enter");
  await terminal.shows("woken");
  await terminal.press("Enter");
  await terminal.shows("status 41");
}
