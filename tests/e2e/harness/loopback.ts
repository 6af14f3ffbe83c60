// The server under each mock provider.

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export abstract class LoopbackServer {
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch((error) => this.fail(error, response));
  });

  protected abstract answer(incoming: IncomingMessage, response: ServerResponse): Promise<void>;

  /** Ends a response whose `answer` threw. */
  protected abstract fail(error: Error, response: ServerResponse): void;

  /** Listens on any free port, and gives the base URL. */
  async start(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}
