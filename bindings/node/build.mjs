// Puts the addon and the command for this platform in dist/, beside the licences that go with them.
// They come from the folder that SNAP_BUILT names, or else from a release build that is made here.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { COMMAND, PLATFORM } from "./dist/platform.js";

/** @type {Record<string, string>} */
const ADDONS = { darwin: "libsnapctx_node.dylib", win32: "snapctx_node.dll" };

/** Gives the folder that cargo built into. */
function build() {
  const options = ["--locked", "--release", "--message-format=json-render-diagnostics"];
  const report = execFileSync(
    "cargo",
    ["build", "-p", "snapctx", "-p", "snapctx-node", ...options],
    {
      encoding: "utf8",
      maxBuffer: 1 << 26,
      stdio: ["ignore", "pipe", "inherit"],
    },
  );
  const messages = report
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return dirname(messages.find((message) => message.executable).executable);
}

const built = process.env.SNAP_BUILT || build();
const addon = ADDONS[process.platform] ?? "libsnapctx_node.so";
mkdirSync(`dist/${PLATFORM}`, { recursive: true });
copyFileSync(join(built, addon), `dist/${PLATFORM}/snapctx.node`);
copyFileSync(join(built, COMMAND), `dist/${PLATFORM}/${COMMAND}`);
for (const folder of ["../..", "../../fonts"]) {
  for (const name of readdirSync(folder).filter((name) => name.startsWith("LICENSE"))) {
    copyFileSync(`${folder}/${name}`, `dist/${name}`);
  }
}
