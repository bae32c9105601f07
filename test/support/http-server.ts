import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { atEnd } from './scratch.js';

export interface Received {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Whatever a handler returns is sent as JSON; a string is sent as it is. */
export type Handler = (request: Received, response: ServerResponse) => unknown;

/** A server on loopback that remembers what it was asked. */
export async function serve(handler: Handler) {
  const requests: Received[] = [];
  const server = createServer(async (incoming, response) => {
    const { method = '', headers } = incoming;
    const request = {
      method,
      headers,
      url: new URL(incoming.url!, url),
      body: await text(incoming),
    };
    requests.push(request);
    const result = await handler(request, response);
    if (result === undefined) return;
    if (!response.hasHeader('content-type')) response.setHeader('content-type', 'application/json');
    response.end(typeof result === 'string' ? result : JSON.stringify(result));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  atEnd(close);
  return { url, requests, close };
}

/** An address on loopback where nothing listens. */
export async function deadUrl() {
  const { url, close } = await serve(() => ({}));
  close();
  return url;
}
