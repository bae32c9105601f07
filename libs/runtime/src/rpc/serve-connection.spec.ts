import { connect } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { scratchDir } from '../../../../test/support/scratch.js';
import { readLines } from './json-lines.js';
import { createRpcServer } from './rpc-server.js';
import { serveConnection } from './serve-connection.js';
import { listenOnSocket, type SocketListener } from './socket-listener.js';

const path = join(scratchDir(), 'rpc.sock');
const unexpected: unknown[] = [];
let listener: SocketListener;

const request = (id: unknown, params: string) =>
  `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"method":"echo","params":${params}}\n`;

/** The replies, until there is one for each line sent or the server hangs up. */
async function exchange(bytes: Buffer): Promise<string[]> {
  const expected = bytes.filter((byte) => byte === 0x0a).length;
  const replies: string[] = [];
  const socket = connect(path).on('error', () => undefined);
  readLines(socket, {
    maxBytes: Infinity,
    onLine: (line) => replies.push(line) === expected && socket.destroy(),
    onOverflow: () => undefined,
  });
  socket.write(bytes);
  await new Promise((resolve) => socket.on('close', resolve));
  return replies;
}

beforeAll(async () => {
  const server = createRpcServer<void>((error) => unexpected.push(error));
  server.addMethod('echo', (params: unknown) => params);
  listener = await listenOnSocket(path, (socket) =>
    serveConnection(socket, 4, (message) => server.receive(message)),
  );
});

afterAll(() => listener.close());

it('answers any bytes, or hangs up, and goes on serving', async () => {
  const damaged = fc
    .tuple(fc.nat(60), fc.nat(5), fc.uint8Array({ maxLength: 4 }))
    .map(([at, removed, added]) => {
      const good = Buffer.from(request(1, '{"a":[1.50,"b"]}'));
      return Buffer.concat([good.subarray(0, at), added, good.subarray(at + removed)]);
    });
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom('2.0', 'echo', '__proto__', 'constructor', 1),
  );
  const shaped = fc
    .record(
      { jsonrpc: odd, id: odd, method: odd, params: odd, clock: odd, result: odd, error: odd },
      { requiredKeys: [] },
    )
    .map((fields) =>
      Buffer.from(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'echo', ...fields })),
    );
  const line = fc.oneof(
    fc.uint8Array({ maxLength: 200 }),
    damaged,
    shaped,
    fc.json().map((text) => Buffer.from(text)),
  );

  await fc.assert(
    fc.asyncProperty(fc.array(line, { minLength: 1, maxLength: 8 }), async (lines) => {
      const replies = await exchange(
        Buffer.concat(lines.flatMap((one) => [one, Buffer.from('\n')])),
      );
      for (const reply of replies) {
        expect(Object.keys(JSON.parse(reply))).toEqual([
          'jsonrpc',
          'id',
          expect.stringMatching(/^(result|error)$/),
        ]);
      }
    }),
    { seed: 5, numRuns: 600 },
  );
  expect(await exchange(Buffer.from(request(7, '[9007199254740993,1.50]')))).toEqual([
    '{"jsonrpc":"2.0","id":7,"result":[9007199254740993,1.50]}',
  ]);
  expect(unexpected).toEqual([]);
});

it('answers more requests than it handles at once', async () => {
  const ids = [...Array(500).keys()];
  const replies = await exchange(Buffer.from(ids.map((id) => request(id, '{}')).join('')));
  expect(new Set(replies.map((reply) => JSON.parse(reply).id))).toEqual(new Set(ids));
});
