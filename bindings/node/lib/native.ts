// The module that src/lib.rs builds. Its strings of options and results are JSON.

import { createRequire } from "node:module";
import { nativeFile } from "./platform.js";

export interface NativeBundle {
  manifest(): string;
  frames(): Uint8Array[];
  handoff(): string;
  message(api: string, tool?: string): Promise<string>;
  show(turns: string): Promise<string>;
  grep(search: string): Promise<string>;
}

export interface NativeCompactor {
  compact(request: Uint8Array): Promise<{ body: Uint8Array<ArrayBuffer>; rest: string }>;
  lookup(input: string): Promise<string>;
}

export interface NativeInterceptor {
  rewrite(path: string, body: Uint8Array): Promise<{ body?: Buffer; rest: string }>;
}

interface Native {
  render(
    given: string | Uint8Array,
    output: string | undefined,
    options: string,
  ): Promise<NativeBundle>;
  open(path: string): Promise<NativeBundle>;
  check(given: string | Uint8Array, handoff: string | undefined): Promise<string>;
  cost(given: string | Uint8Array, assumptions: string, options: string): Promise<string>;
  Compactor: {
    new (compacting: string, rendering: string): NativeCompactor;
    tool(api: string): string;
  };
  Interceptor: {
    new (compacting: string, rendering: string, most?: number): NativeInterceptor;
    takes(method: string, path: string, headers: string[]): boolean;
    lookupSlip(input: string): string;
  };
}

export const native: Native = createRequire(import.meta.url)(nativeFile("snapctx.node"));
