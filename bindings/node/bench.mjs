// Prints the best time of each call, in milliseconds: node bench.mjs TRANSCRIPT REQUEST RUNS

import { readFileSync } from "node:fs";
import { compact, cost, render } from "snapctx";

const options = { model: "claude-fable-5-2" };
const [transcript, requestFile, runs] = process.argv.slice(2);
const request = readFileSync(requestFile);
const bundle = await render(transcript, options);

/** @param {() => Promise<unknown>} call */
async function best(call) {
  let least = Infinity;
  for (let run = 0; run < Number(runs); run++) {
    const start = performance.now();
    await call();
    least = Math.min(least, performance.now() - start);
  }
  return least;
}

const times = {
  render: await best(async () => (await render(transcript, options)).frames),
  compact: await best(() => compact(request, options)),
  cost: await best(() => cost(transcript, options)),
  grep: await best(() => bundle.grep("error")),
};
console.log(JSON.stringify(times));
