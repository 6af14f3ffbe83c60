// Builds the native module for this platform into dist/, beside the licences that go with it.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync } from "node:fs";

const options = ["build", "--locked", "--release", "--message-format=json-render-diagnostics"];
const report = execFileSync("cargo", options, {
  encoding: "utf8",
  maxBuffer: 1 << 26,
  stdio: ["ignore", "pipe", "inherit"],
});
const messages = report
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const built = messages.findLast((message) => message.target?.crate_types.includes("cdylib"));

mkdirSync("dist", { recursive: true });
copyFileSync(built.filenames[0], `dist/snapctx.${process.platform}-${process.arch}.node`);
for (const folder of ["../..", "../../fonts"]) {
  for (const name of readdirSync(folder).filter((name) => name.startsWith("LICENSE"))) {
    copyFileSync(`${folder}/${name}`, `dist/${name}`);
  }
}
