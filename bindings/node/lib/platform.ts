// Finds the command and the addon, which are built for one platform.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

/** Those that have a package of their own, named `snapctx-` and the platform. */
export const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];
export const PLATFORM = `${process.platform}-${process.arch}`;
export const COMMAND = process.platform === "win32" ? "snapctx.exe" : "snapctx";

export function nativeFile(name: string): string {
  // A tarball that was packed from a checkout holds its own.
  const own = fileURLToPath(new URL(`${PLATFORM}/${name}`, import.meta.url));
  if (existsSync(own)) return own;
  try {
    return createRequire(import.meta.url).resolve(`snapctx-${PLATFORM}/${name}`);
  } catch (cause) {
    throw new Error(whyMissing(), { cause });
  }
}

function whyMissing(): string {
  const fromSource = "Build it from source, with Rust.";
  if (!PLATFORMS.includes(PLATFORM)) {
    return `snapctx has no package for ${PLATFORM}, only for ${PLATFORMS.join(", ")}. ${fromSource}`;
  }
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  if (process.platform === "linux" && !header.glibcVersionRuntime) {
    return `snapctx's Linux packages need glibc, which this system does not use. ${fromSource}`;
  }
  return (
    `the package snapctx-${PLATFORM}, which holds snapctx for this platform, is not installed. ` +
    "It is an optional dependency: install again without --omit=optional, and on this platform. " +
    "When you install from files, give both tarballs."
  );
}
