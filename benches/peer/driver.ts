// Calls snapcompact for the benches in this folder, and prints one JSON value.
//
//   compact SESSION API MODEL    one compaction and nothing else, to be timed from outside
//   describe SESSION API MODEL   the same, with the message that it makes and what it cuts
//   render TEXT SHAPE RUNS       the seconds of each run of `renderMany`
//
// SESSION is a pi session file.

import { readFileSync } from "node:fs";
import * as peer from "@oh-my-pi/snapcompact";

type Message = Parameters<typeof peer.serializeConversation>[0][number];

// snap leaves reasoning out, so the peer is spared it too.
const SETTINGS = { includeThinking: false };
const UNCAPPED = {
  toolResultMaxChars: Infinity,
  toolArgMaxChars: Infinity,
  toolCallMaxChars: Infinity,
};

function readMessages(path: string): Message[] {
  return readFileSync(path, "utf8")
    .split("\n")
    .flatMap((line) => {
      try {
        const record: { message?: Message } = JSON.parse(line);
        return record.message ?? [];
      } catch {
        // A damaged line is less work for the peer.
        return [];
      }
    });
}

async function compact(messages: Message[], model: peer.ShapeTarget) {
  const preparation = {
    firstKeptEntryId: "end",
    messagesToSummarize: messages,
    turnPrefixMessages: [],
    tokensBefore: 0,
    fileOps: peer.createFileOps(),
  };
  const { summary, preserveData } = await peer.compact(preparation, { ...SETTINGS, model });
  const archive = peer.getPreservedArchive(preserveData);
  if (!archive) throw new Error("snapcompact made no archive");
  return { summary, archive };
}

async function describe(messages: Message[], model: peer.ShapeTarget) {
  const { summary, archive } = await compact(messages, model);
  const blocks = peer.historyBlocks(archive);
  const capped = peer.serializeConversation(messages, SETTINGS).length;
  const whole = peer.serializeConversation(messages, { ...SETTINGS, ...UNCAPPED }).length;
  return {
    text: summary + blocks.map((block) => (block.type === "text" ? block.text : "")).join(""),
    frames: blocks.flatMap((block) => (block.type === "image" ? [pngSize(block.data)] : [])),
    cut_share: Math.max(0, whole - capped + archive.truncatedChars) / whole,
  };
}

function pngSize(base64: string): [number, number] {
  const header = Buffer.from(base64.slice(0, 32), "base64");
  return [header.readUInt32BE(16), header.readUInt32BE(20)];
}

async function render(text: string, variant: string, runs: number): Promise<number[]> {
  if (!peer.isShapeVariantName(variant)) throw new Error(`snapcompact has no shape ${variant}`);
  const shape = peer.resolveShape(undefined, variant);
  const seconds = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await peer.renderMany(text, { shape });
    seconds.push((performance.now() - start) / 1000);
  }
  return seconds;
}

async function run([job, path = "", first = "", second = ""]: string[]): Promise<unknown> {
  const model = { api: first, id: second };
  switch (job) {
    case "compact":
      return (await compact(readMessages(path), model)).archive.frames.length;
    case "describe":
      return describe(readMessages(path), model);
    case "render":
      return render(readFileSync(path, "utf8"), first, Number(second));
    default:
      throw new Error("the job is compact, describe or render");
  }
}

console.log(JSON.stringify(await run(process.argv.slice(2))));
