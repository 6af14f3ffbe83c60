// Usage: npm run split -- FOLDER
// Packs dist/ as it is published: `snapctx`, and this platform's package, which it depends on.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { PLATFORM, PLATFORMS } from "./dist/platform.js";

const { scripts, devDependencies, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
const { version, license } = manifest;
const stage = mkdtempSync(join(tmpdir(), "snapctx-"));
const [main, native] = [join(stage, "main"), join(stage, "native")];

/**
 * @param {string} folder
 * @param {object} contents
 */
function pack(folder, contents) {
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(contents, null, 2)}\n`);
  // Windows has npm only as a script for its shell.
  const npm = String(process.env.npm_execpath);
  const options = ["--silent", "--pack-destination", resolve(process.argv[2])];
  execFileSync(process.execPath, [npm, "pack", ...options], { cwd: folder, stdio: "inherit" });
}

try {
  cpSync("dist", join(main, "dist"), { recursive: true });
  renameSync(join(main, "dist", PLATFORM), native);
  cpSync("dist", native, { recursive: true, filter: (path) => /^dist($|.LICENSE)/.test(path) });
  pack(native, {
    name: `snapctx-${PLATFORM}`,
    version,
    description: `The command and the addon of snapctx for ${PLATFORM}`,
    license,
    os: [process.platform],
    cpu: [process.arch],
    libc: process.platform === "linux" ? ["glibc"] : undefined,
    // Otherwise Yarn leaves the files in an archive, where they cannot be run.
    preferUnplugged: true,
  });
  // These are not in package.json, where `npm ci` would ask the registry for them.
  const platforms = PLATFORMS.map((platform) => [`snapctx-${platform}`, version]);
  pack(main, { ...manifest, optionalDependencies: Object.fromEntries(platforms) });
} finally {
  rmSync(stage, { recursive: true });
}
