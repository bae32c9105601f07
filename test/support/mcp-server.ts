import { createRequire } from 'node:module';
import { type Received, serve } from './http-server.js';

/** The protocol's reference server, over stdio. */
export const REFERENCE_SERVER = {
  command: process.execPath,
  args: [
    createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js'),
  ],
};

/** Puts one of the SDK's HTTP handlers on loopback. */
export function serveMcp(handle: (request: Request, received: Received) => Promise<Response>) {
  return serve(async (received, outgoing) => {
    const { url, method, body } = received;
    const headers = received.headers as Record<string, string>;
    const response = await handle(
      new Request(url, { method, headers, body: body || undefined }),
      received,
    );
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    for await (const chunk of response.body ?? []) outgoing.write(chunk);
    outgoing.end();
  });
}
