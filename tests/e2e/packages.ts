// The command as a stranger gets it: from the wheel or the tarballs, with no Rust and a new home.
// `.ci/bindings` runs this file once it has built them.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { type TestContext, test } from "node:test";
import { lease } from "./harness/clients.ts";
import { type Agent, claude, Proxied } from "./harness/proxied.ts";
import { interruptAndSuspend } from "./harness/terminal.ts";
import { World } from "./harness/world.ts";

type Command = [string, ...string[]];

const { SNAP_PACKAGES: PACKAGES, SNAP_PYTHON_TOOLS: TOOLS } = process.env;
assert.ok(PACKAGES && TOOLS, "run this file through .ci/bindings");
const SAMPLE = join(import.meta.dirname, "../../fixtures/sample.jsonl");
const PLATFORM_PACKAGE = `snapctx-${process.platform}-${process.arch}`;

const built = (name: RegExp) => join(PACKAGES, readdirSync(PACKAGES).find((file) => name.test(file)) ?? `${name}`);
const WHEEL = built(/\.whl$/);
const MAIN = built(/^snapctx-\d.*\.tgz$/);
const NATIVE = built(new RegExp(`^${PLATFORM_PACKAGE}-`));

const pip = async (world: World): Promise<Command> => {
  const environment = join(world.home, "my env");
  await world.run(join(TOOLS, "python"), "-m", "venv", environment);
  await world.run(join(environment, "bin/pip"), "install", "--no-index", WHEEL);
  return [join(environment, "bin/snapctx")];
};

const uvxOf = (name: string): Command => [join(TOOLS, "uvx"), "--offline", "--from", WHEEL, name];
const uvx = async (): Promise<Command> => uvxOf("snapctx");

const npx = async (): Promise<Command> => ["npx", "--offline", "--yes", "-p", MAIN, "-p", NATIVE, "snapctx"];

/** Gives the launcher. */
async function npmInstall(world: World, ...tarballs: string[]): Promise<string> {
  await world.run("npm", "install", "--offline", "--prefix", world.project, ...tarballs);
  return join(world.project, "node_modules/.bin/snapctx");
}

function frames(bundle: string): Buffer[] {
  const manifest: { frames: { file: string }[] } = JSON.parse(readFileSync(join(bundle, "manifest.json"), "utf8"));
  return manifest.frames.map(({ file }) => readFileSync(join(bundle, file)));
}

for (const [name, install] of Object.entries({ uvx, pip, npx })) {
  test(`through ${name}, the sample renders and Claude Code is cut and looks a value up`, async (context) => {
    const proxied = await Proxied.create(context, claude);
    const { world } = proxied;
    // What is left in the home only points clients at the mock.
    rmSync(join(world.home, ".config"), { recursive: true });
    world.env.PATH += `:${TOOLS}`;
    assert.equal(await world.run("sh", "-c", "command -v cargo; command -v rustc; true"), "");
    proxied.play(
      (function* (): Agent {
        const last = yield* proxied.study("billing", 1, yield);
        assert.ok(last.images > 0, "nothing was cut");
        const found = yield* proxied.lookUp("billing0 worker 200 ", last);
        assert.ok(found.latest.includes(lease("billing0", 200)), found.latest);
        return { text: "It is read." };
      })(),
    );

    const start = performance.now();
    const seconds = () => ((performance.now() - start) / 1000).toFixed(1);
    const snap = await install(world);
    await world.run(...snap, "render", SAMPLE, "-o", "packaged");
    const rendered = seconds();
    const [, ...session] = proxied.command(...claude.headless("Study the billing logs."));
    assert.match(await world.run(...snap, ...session).finally(() => proxied.assertSmooth()), /It is read\./);
    context.diagnostic(`${name}: rendered after ${rendered} s, and the client was done after ${seconds()} s`);

    await world.snap("render", SAMPLE, "-o", "direct");
    const expected = frames(join(world.project, "direct"));
    assert.ok(expected.length > 0);
    assert.deepEqual(frames(join(world.project, "packaged")), expected);
  });
}

test("an agent inherits neither the Python of uvx nor the options of npx", async (context) => {
  const world = await World.create(context);
  world.env.PATH += `:${TOOLS}`;
  const path = async (snap: Command) => (await world.run(...snap, "run", "--", "printenv", "PATH")).trim();
  assert.equal(await path(await uvx()), world.env.PATH);
  assert.equal(await path(uvxOf("snap")), world.env.PATH);
  const variables = await world.run(...(await npx()), "run", "--", "env");
  assert.match(variables, /^npm_command=exec$/m);
  assert.doesNotMatch(variables, /^npm_config_(package|offline|yes)=/m);

  // An environment that the user chose stays first.
  const [alias] = await pip(world);
  world.env.VIRTUAL_ENV = join(alias, "../..");
  const chosen = await path([join(TOOLS, "uv"), "run", "--offline", "--no-project", "snapctx"]);
  assert.equal(chosen.split(":")[0], dirname(alias));
});

const CHILD = `let count = 0;
  process.on("SIGINT", () => console.log("interrupts:", ++count));
  process.on("SIGCONT", () => console.log("woken"));
  process.on("SIGTERM", () => process.exit(77));
  process.stdin.on("data", () => process.exit(40 + count));
  console.log(process.stdin.isTTY && process.stdout.isTTY ? "on a terminal" : "on a pipe");`;

async function launched(context: TestContext, install: (world: World) => Promise<string>) {
  const world = await World.create(context);
  Object.assign(world.env, { SNAP: await install(world), CHILD: world.write("child.js", CHILD) });
  const start = (...command: string[]) => {
    const child = spawn(world.env.SNAP ?? "", ["run", "--", ...command], { cwd: world.project, env: world.env });
    world.cleanups.push(async () => void child.stdin.destroy());
    return child;
  };
  return { world, start };
}

const launchers: Record<string, (world: World) => Promise<string>> = {
  "the wheel's snapctx": async (world) => (await pip(world))[0],
  "the npm launcher": (world) => npmInstall(world, MAIN, NATIVE),
  "the npm launcher on a Node without execve": (world) => {
    world.env.NODE_OPTIONS = `--require=${world.write("old.cjs", "delete process.execve;")}`;
    return npmInstall(world, MAIN, NATIVE);
  },
};

for (const [name, install] of Object.entries(launchers)) {
  test(`${name} passes on the terminal, signals and the exit status`, async (context) => {
    const { world, start } = await launched(context, install);
    assert.deepEqual(await once(start("sh", "-c", "exit 9"), "exit"), [9, null]);
    assert.deepEqual(await once(start("sh", "-c", "kill -TERM $$"), "exit"), [null, "SIGTERM"]);

    const piped = start("node", join(world.home, "child.js"));
    assert.match(String(await once(piped.stdout, "data")), /on a pipe/);
    piped.kill("SIGINT");
    assert.match(String(await once(piped.stdout, "data")), /interrupts: 1/);
    piped.kill("SIGTERM");
    assert.deepEqual(await once(piped, "exit"), [77, null]);

    await interruptAndSuspend(world, "on a terminal");
  });
}

test("the npm package names what keeps it from running", async (context) => {
  const world = await World.create(context);
  const launcher = await npmInstall(world, MAIN);
  const missing = new RegExp(`the package ${PLATFORM_PACKAGE}, .* is not installed`);
  await assert.rejects(world.run(launcher, "--version"), missing);
  await assert.rejects(world.run("node", "--input-type=module", "-e", 'import "snapctx"'), missing);

  const other = world.write("other.cjs", 'Object.defineProperty(process, "arch", { value: "riscv64" });');
  await assert.rejects(world.run("node", "--require", other, launcher), /no package for linux-riscv64/);

  await npmInstall(world, NATIVE);
  assert.match(await world.run(launcher, "--version"), /^snap \d/);
  chmodSync(join(world.project, "node_modules", PLATFORM_PACKAGE, "snapctx"), 0o644);
  await assert.rejects(world.run(launcher, "--version"), /error: EACCES: permission denied/);
});

test("the wheel holds the command once, and its snapctx names a missing snap", async (context) => {
  const world = await World.create(context);
  const [alias] = await pip(world);
  const command = join(dirname(alias), "snap");
  assert.ok(statSync(alias).size * 5 < statSync(command).size);
  rmSync(command);
  await assert.rejects(world.run(alias, "--version"), /cannot run .*my env\/bin\/snap: No such file/);
});
