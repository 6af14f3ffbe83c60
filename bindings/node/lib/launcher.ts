#!/usr/bin/env node
// Runs this platform's command with the caller's terminal, signals and exit status.

import { spawn } from "node:child_process";
import { accessSync, constants as files } from "node:fs";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { COMMAND, nativeFile } from "./platform.js";

type Execve = (program: string, args: string[], env: NodeJS.ProcessEnv) => never;

function fail(error: Error): never {
  console.error(`error: ${error.message}`);
  process.exit(127);
}

/** Stays as the command's parent, where Node cannot become the command. */
function standIn(program: string, args: string[]): void {
  const isWindows = process.platform === "win32";
  // A terminal sends these to the command too, and a second Ctrl-C would end most clients.
  const typed: NodeJS.Signals[] = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGQUIT"];
  const sent: NodeJS.Signals[] = isWindows ? [] : ["SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"];
  const hasTerminal = isWindows || [0, 1, 2].some(isatty);
  for (const signal of [...typed, ...sent]) {
    process.on(signal, () => (hasTerminal && typed.includes(signal)) || child.kill(signal));
  }

  const child = spawn(program, args, { stdio: "inherit" });
  child.on("error", fail);
  child.on("exit", (code, signal) => {
    process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
    // A shell stops a script only for a child that a signal killed.
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

// npx hands its own options down, and they would steer every npm and npx that an agent runs.
if (process.env.npm_lifecycle_event === "npx") {
  for (const option of ["package", "offline", "yes"]) delete process.env[`npm_config_${option}`];
}

try {
  const program = nativeFile(COMMAND);
  const args = process.argv.slice(2);
  // Node aborts when execve fails.
  accessSync(program, files.X_OK);
  const { execve } = process as { execve?: Execve };
  if (execve && process.platform !== "win32") execve(program, [program, ...args], process.env);
  else standIn(program, args);
} catch (error) {
  fail(error as Error);
}
