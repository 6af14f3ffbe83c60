// `compactingFetch` against a server on loopback. SAMPLE is the sample's path.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { after, test } from "node:test";
import { compact, compactingFetch, snap_lookup } from "snapctx";

const records = readFileSync(process.env.SAMPLE, "utf8").trim().split("\n").map(JSON.parse);
const messages = records.flatMap(({ message }) =>
  message ? [{ role: message.role, content: message.content }] : [],
);
messages.push({ role: "user", content: "Go on, «ü»." });
const request = { model: "claude-fable-5-2", max_tokens: 99, messages };
const body = JSON.stringify(request);

let got;
let reply;
const server = createServer(async (incoming, response) => {
  got = { headers: incoming.headers, body: await buffer(incoming) };
  reply = response;
  if (incoming.url.startsWith("/moved")) response.writeHead(307, { location: "/v1/messages" });
  else response.writeHead(429, { "retry-after": "7" }).write("first");
  if (!incoming.url.endsWith("?open")) response.end();
});
await once(server.listen(0, "127.0.0.1"), "listening");
const base = `http://127.0.0.1:${server.address().port}`;
after(() => server.close().closeAllConnections());

test("an unknown model and a faulty callback are told once, and stop nothing", async (context) => {
  const warn = context.mock.method(process, "emitWarning", () => {});
  const fetch = compactingFetch({ on_request: () => assert.fail("faulty") });
  const init = { method: "POST", body: JSON.stringify({ ...request, model: "my-deployment" }) };
  for (const _ of [1, 2]) assert.equal((await fetch(`${base}/v1/messages`, init)).status, 429);
  const told = warn.mock.calls.map((call) => call.arguments[0].match(/my-deployment|faulty/)?.[0]);
  assert.deepEqual(told, ["my-deployment", "faulty"]);
});

test("a history is compacted however it is given, and its length is put right", async () => {
  const expected = await compact(request);
  const told = [];
  const fetch = compactingFetch({ on_request: (figures) => told.push(figures.frames) });
  const headers = { "content-length": String(Buffer.byteLength(body)), "x-api-key": "dummy" };
  const [url, init] = [`${base}/v1/messages?beta=true`, { method: "POST", headers, body }];
  const ways = [
    [url, init],
    [new URL(url), { ...init, body: Buffer.from(body) }],
    [url, { ...init, body: new Blob([body]).stream(), duplex: "half" }],
    [new Request(url, init)],
    [`${base}/moved/v1/messages`, init],
  ];
  for (const way of ways) {
    await (await fetch(...way)).text();
    assert.ok(got.body.equals(expected.body));
    assert.equal(got.headers["content-length"], String(expected.body.length));
    assert.equal(got.headers["x-api-key"], "dummy");
  }
  assert.ok(expected.figures.frames > 0);
  assert.deepEqual(told, Array(ways.length).fill(expected.figures.frames));
});

test("all else goes as it came", async () => {
  const fetch = compactingFetch();
  for (const [path, headers, given] of [
    ["/v1/files", {}, body],
    ["/v1/messages", { "x-amz-date": "signed" }, body],
    ["/v1/messages", {}, "{"],
    ["/v1/messages", {}, Buffer.from([255, 0])],
  ]) {
    await (await fetch(new Request(base + path, { method: "POST", headers, body: given }))).text();
    assert.ok(got.body.equals(Buffer.from(given)), path);
  }
});

test("a reply streams with its status, and an abort ends it", async () => {
  const control = new AbortController();
  const init = { method: "POST", body, signal: control.signal };
  const response = await compactingFetch()(`${base}/v1/messages?open`, init);
  assert.deepEqual([response.status, response.headers.get("retry-after")], [429, "7"]);
  const reader = response.body.getReader();
  assert.equal(Buffer.from((await reader.read()).value).toString(), "first");
  const closed = once(reply, "close");
  control.abort();
  await Promise.all([closed, assert.rejects(reader.read(), { name: "AbortError" })]);
});

test("a lookup is answered on the way out, and a lasting cause is told once", async () => {
  const sent = [];
  const fetch = compactingFetch({ fetch: async (_, init) => sent.push(init.body) });
  const post = (path, value) => fetch(base + path, { method: "POST", body: JSON.stringify(value) });
  const input = [
    { role: "user", content: "Never drop a table." },
    { type: "function_call", call_id: "a", name: snap_lookup.name, arguments: "{}" },
    { type: "function_call_output", call_id: "a", output: snap_lookup.execute({ turns: "1" }) },
  ];
  await post("/v1/responses", { model: "gpt-5.5", input });
  assert.match(JSON.parse(sent[0]).input[2].output, /Never drop a table/);

  const warnings = [];
  process.on("warning", ({ message }) => warnings.push(message));
  const held = { model: "gpt-5.5", input: input.slice(0, 1), previous_response_id: "resp_1" };
  await Promise.all([post("/v1/responses", held), post("/v1/responses", held)]);
  await new Promise(setImmediate);
  assert.deepEqual(sent.slice(1), Array(2).fill(JSON.stringify(held)));
  assert.equal(warnings.filter((message) => message.includes("provider holds")).length, 1);
  assert.throws(() => compactingFetch({ colour: true }), /colour/);
});
