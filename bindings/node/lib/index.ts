// Context compaction for coding agents: the whole history as dense PNG frames, plus a handoff.
// Every call that returns a promise works off the event loop.

import { type NativeBundle, type NativeCompactor, native } from "./native.js";
import type {
  Api,
  Assumptions,
  Checked,
  Compacted,
  CompactOptions,
  Comparison,
  Json,
  Line,
  Manifest,
  Options,
  Search,
  Source,
  Turn,
} from "./types.js";

export { compactingFetch, snap_lookup } from "./fetch.js";
export type * from "./types.js";

/** A rendered session, from `render` or `Bundle.open`. */
export class Bundle {
  /** What the bundle holds, and what was cut or redacted. */
  readonly manifest: Manifest;
  /** The handoff, in Markdown. */
  readonly handoff: string;
  readonly #native: NativeBundle;
  #frames?: Uint8Array[];

  constructor(bundle: NativeBundle) {
    this.#native = bundle;
    this.manifest = JSON.parse(bundle.manifest());
    this.handoff = bundle.handoff();
  }

  /** Reads a bundle's folder. */
  static async open(path: string): Promise<Bundle> {
    return new Bundle(await native.open(path));
  }

  /** The PNG files. */
  get frames(): Uint8Array[] {
    this.#frames ??= this.#native.frames();
    return this.#frames;
  }

  /** The one user message to send. `tool` names a lookup tool that you offer the model. */
  async message(api: Api, { tool }: { tool?: string } = {}): Promise<Record<string, unknown>> {
    return JSON.parse(await this.#native.message(api, tool));
  }

  /** The exact text of turn `41`, or of turns `"41-45"`. */
  async show(turns: number | string): Promise<Turn[]> {
    return JSON.parse(await this.#native.show(String(turns)));
  }

  /** The lines that match a regular expression, with their turn and role. */
  async grep(pattern: string, search: Search = {}): Promise<Line[]> {
    return JSON.parse(await this.#native.grep(JSON.stringify({ ...search, pattern })));
  }
}

/** Holds one conversation's source and frames in memory. */
export class Compactor {
  readonly #native: NativeCompactor;

  constructor({ api, step, keep_thinking, lean, ...options }: CompactOptions = {}) {
    const compacting = JSON.stringify({ api, step, keep_thinking, lean });
    this.#native = new native.Compactor(compacting, JSON.stringify(options));
  }

  /** The lookup tool's definition, for the `tools` of every request. */
  static tool(api: Api): Record<string, unknown> {
    return JSON.parse(native.Compactor.tool(api));
  }

  /** Draws the old turns of a request, which must hold the whole original history. */
  async compact<Request extends Json>(request: Request): Promise<Compacted<Request>> {
    const { body, rest } = await this.#native.compact(encoded(request));
    const { handoff, figures } = JSON.parse(rest);
    let parsed: Compacted<Request>["request"];
    return {
      body,
      handoff,
      figures,
      get request() {
        parsed ??= JSON.parse(new TextDecoder().decode(body));
        return parsed;
      },
    };
  }

  /** Answers the model's call of the lookup tool. */
  async lookup(input: Json): Promise<string> {
    return this.#native.lookup(new TextDecoder().decode(encoded(input)));
  }
}

/** Renders a transcript in memory, or into the folder `output`. */
export async function render(
  source: Source,
  { output, ...options }: Options & { output?: string } = {},
): Promise<Bundle> {
  return new Bundle(await native.render(source, output, JSON.stringify(options)));
}

/** Compacts one request. For a conversation keep a `Compactor`, which draws only new frames. */
export async function compact<Request extends Json>(
  request: Request,
  options: CompactOptions = {},
): Promise<Compacted<Request>> {
  return new Compactor(options).compact(request);
}

/** What each way of carrying on from a transcript costs. */
export async function cost(
  source: Source,
  { assume = {}, ...options }: Options & { assume?: Assumptions } = {},
): Promise<Comparison> {
  return JSON.parse(await native.cost(source, JSON.stringify(assume), JSON.stringify(options)));
}

/** Holds a handoff in Markdown against a transcript, or a bundle's own against its source. */
export async function check(
  source: Source,
  { handoff }: { handoff?: string } = {},
): Promise<Checked> {
  return JSON.parse(await native.check(source, handoff));
}

function encoded(value: Json): Uint8Array {
  if (value instanceof Uint8Array) return value;
  return Buffer.from(typeof value === "string" ? value : JSON.stringify(value));
}
