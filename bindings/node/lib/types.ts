// Options and results. Results have the keys that the command prints under `--json`.

/** The path of a transcript or a bundle, or a transcript's content. */
export type Source = string | Uint8Array;
/** A JSON object, parsed or not. */
export type Json = object | string | Uint8Array;

export type Api = "anthropic" | "chat" | "responses" | "gemini";
export type Profile = "large" | "medium" | "balanced" | "dense" | "classic";
export type Role =
  "user" | "command" | "answer" | "assistant" | "call" | "result" | "context" | "summary";

/** The options of `snap render`. */
export interface Options {
  model?: string;
  profile?: Profile;
  frame?: `${number}x${number}`;
  images?: "auto" | "always" | "never";
  tail?: number;
  budget?: number;
  format?: string;
  goal?: string;
  done?: string;
  pins?: readonly string[];
  focus?: string;
  /** A writer's draft of the handoff, in Markdown. */
  draft?: string;
  /** Also read the user's settings file, as the command does. */
  user_settings?: boolean;
}

/** The options of `snap compact`. */
export interface CompactOptions extends Options {
  api?: Api;
  step?: number;
  keep_thinking?: boolean;
  lean?: boolean;
}

/** The options of `compactingFetch`. */
export interface FetchOptions extends Omit<CompactOptions, "api"> {
  /** What sends the requests; by default the global `fetch`. */
  fetch?: typeof fetch;
  /** How many conversations are held in memory. */
  conversations?: number;
  /** Is told what was done to each request of a conversation. */
  on_request?: (figures: Figures) => void;
}

/** What the model gives the lookup tool. */
export interface LookupInput {
  turns?: string;
  pattern?: string;
  offset?: number;
}

/** The assumptions of `snap cost`. */
export interface Assumptions {
  requests?: number;
  cache?: "warm" | "expired";
  long_cache?: boolean;
  growth?: number;
  reply?: number;
  reading?: number;
  summary?: number;
  rework?: number;
}

/** The options of `snap grep`. */
export interface Search {
  fixed?: boolean;
  ignore_case?: boolean;
  context?: number;
}

export interface Loss {
  kind: string;
  count: number;
  names?: string[];
}

export interface Frame {
  file: string;
  width: number;
  height: number;
  tokens: number;
  chars: number;
  turns: [number, number];
}

export interface Manifest {
  version: number;
  model: string | null;
  profile: Profile;
  reader: { window: number; route: string; budget_tokens: number } | null;
  writer: { seen: number | null; refused: string[] };
  history: "frames" | "text" | "omitted";
  source: { format: string; turns: number; user_turns: number; tool_calls: number; chars: number };
  frames: Frame[];
  tokens: { as_text: number; frames: number; text: number };
  files_changed: string[];
  losses: Loss[];
}

export interface Turn {
  turn: number;
  role: Role;
  tool?: string;
  failed?: boolean;
  text: string;
}

export interface Line {
  turn: number;
  role: Role;
  line: number;
  matched: boolean;
  text: string;
}

export type Unchanged =
  "too_early" | "held_by_provider" | "no_vision" | "not_smaller" | { cannot_draw: string };

export interface Figures {
  api: Api;
  /** Why the request goes as it came, if it does. */
  unchanged: Unchanged | null;
  replaced_messages: number;
  is_new_cut: boolean;
  frames: number;
  tokens_before: number;
  tokens_after: number;
  fixed_tokens: number;
  window: number;
  losses: Loss[];
  warning: string | null;
}

/** A request that is ready to send. */
export interface Compacted<Request> {
  /** Its JSON, for `fetch`. */
  readonly body: Uint8Array<ArrayBuffer>;
  /** The body, parsed on first use, for an SDK. */
  readonly request: Request extends string | Uint8Array ? Record<string, unknown> : Request;
  /** Null if the request went unchanged. */
  readonly handoff: string | null;
  readonly figures: Figures;
}

export interface Strategy {
  name: string;
  label: string;
  frames: number;
  tokens: number;
  window_share: number;
  dollars: number | null;
  cumulative: number[];
  break_even: number | null;
  loses: string;
}

export interface Comparison {
  model: string;
  window: number;
  profile: Profile;
  assumptions: Required<Assumptions>;
  strategies: Strategy[];
  left_out: string[];
  recommendation: { choice: "carry_on" | "snap" | "handoff"; reason: string };
}

export interface Standing {
  line: number;
  grade: "evidenced" | "stated" | "unsupported";
  kind: string;
  claim: string;
}

export interface Finding {
  line: number | null;
  problem: string;
  fault: boolean;
  message: string;
}

export interface Checked {
  ok: boolean;
  verdicts: Standing[];
  findings: Finding[];
  words: number;
}
