// Renders a session and looks a value up: node example.mjs ../../fixtures/sample.jsonl

import { render } from "snapctx";

const bundle = await render(process.argv[2]);
const { as_text, frames, text } = bundle.manifest.tokens;
console.log(`${bundle.frames.length} frames: ${as_text} tokens became ${frames + text}`);

const message = await bundle.message("anthropic");
console.log(`one ${message.role} message opens the next session`);

for (const line of await bundle.grep("no stored body for")) {
  console.log(`turn ${line.turn}: ${line.text}`);
}
