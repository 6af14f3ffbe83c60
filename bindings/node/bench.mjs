// Prints the best time of a render, in milliseconds: node bench.mjs TRANSCRIPT RUNS

import { render } from "snapctx";

const [transcript, runs] = process.argv.slice(2);
let least = Infinity;
for (let run = 0; run < Number(runs); run++) {
  const start = performance.now();
  void (await render(transcript, { model: "claude-fable-5-2" })).frames;
  least = Math.min(least, performance.now() - start);
}
console.log(least);
