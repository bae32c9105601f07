import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import {
  ABORTED,
  type Json,
  messageOf,
  parseJson,
  stringify,
  type WrittenOnce,
} from '@bx/contract';
import {
  createJSONRPCErrorResponse,
  JSONRPCErrorCode,
  type JSONRPCRequest,
  type JSONRPCResponse,
} from 'json-rpc-2.0';
import { z } from 'zod';
import { readLines } from './json-lines.js';

const MAX_REQUEST_BYTES = 1024 * 1024;

// Batches and notifications are refused: the first run unbounded, and the second would act
// without anyone learning the outcome.
const requestSchema = z.object({
  jsonrpc: z.literal('2.0'),
  id: z.union([z.int(), z.string().max(100)]),
  method: z.string().max(300),
  params: z.unknown().optional(),
  clock: z
    .strictObject({
      readings: z.int(),
      tape: z
        .string()
        .max(460_000)
        .regex(/^[ -~]*$/),
      printed: z
        .string()
        .regex(/^[\da-f]{32}$/)
        .optional(),
    })
    .optional(),
  /** Asks to be told at once that the request has its place, ahead of any on other connections. */
  acknowledge: z.boolean().optional(),
  columns: z.boolean().optional(),
});

/** The other end of one request. */
export interface Peer {
  /** Aborted when the connection closes. */
  signal: AbortSignal;
  /** The cell's tape so far, which a replay up to this request will need, and a hash of its output. */
  clock?: { readings: number; tape: string; printed?: string };
  /** It can read a list's chunks as columns, as well as rows. */
  takesColumns?: boolean;
  /** Sends part of the result ahead of it, and resolves when the peer is ready for more. */
  notify(method: string, params: Record<string, Json | WrittenOnce>): Promise<void>;
}

type Handler = (request: JSONRPCRequest, peer: Peer) => PromiseLike<JSONRPCResponse | null>;

/**
 * Serves JSON-RPC, one message per line, to a peer that may send anything. At most `concurrency`
 * requests are handled at once, and nothing more is read while others wait or replies back up.
 */
export function serveConnection(socket: Socket, concurrency: number, handle: Handler): void {
  const closed = new AbortController();
  setMaxListeners(0, closed.signal);
  const waiting: string[] = [];
  let active = 0;

  const write = (line: string): Promise<void> =>
    new Promise((resolve) => socket.write(`${line}\n`, () => resolve()));
  const send = (message: object): Promise<void> => write(JSON.stringify(message));
  const hangUp = (number: number, code: string, message: string): void => {
    waiting.length = 0;
    socket.pause();
    const refusal = createJSONRPCErrorResponse(null, number, message, { code });
    void send(refusal).then(() => socket.destroy());
  };

  async function answer(line: string): Promise<boolean> {
    let message: unknown;
    try {
      message = parseJson(line);
    } catch (error) {
      hangUp(JSONRPCErrorCode.ParseError, 'invalid_request', `Not JSON: ${messageOf(error)}`);
      return false;
    }
    const { data: request } = requestSchema.safeParse(message);
    if (!request) {
      const rule = 'Send one JSON-RPC 2.0 request per line, with an id and a method.';
      hangUp(JSONRPCErrorCode.InvalidRequest, 'invalid_request', rule);
      return false;
    }
    if (request.acknowledge) void write(notification('received', { id: request.id }));
    const response = await handle(request, {
      signal: closed.signal,
      clock: request.clock,
      takesColumns: request.columns,
      notify: (method, params) => write(notification(method, { id: request.id, ...params })),
    });
    if (response) await send(response);
    return true;
  }

  async function work(): Promise<void> {
    active++;
    for (let line; !socket.destroyed && (line = waiting.shift()) !== undefined;) {
      if (!(await answer(line))) return;
    }
    active--;
    socket.resume();
  }

  socket.on('close', () => closed.abort(ABORTED));
  readLines(socket, {
    maxBytes: MAX_REQUEST_BYTES,
    onLine(line) {
      waiting.push(line);
      if (active < concurrency) work().catch(() => socket.destroy());
      else socket.pause();
    },
    onOverflow: () =>
      hangUp(JSONRPCErrorCode.InvalidRequest, 'too_large', 'A request is over 1 MB.'),
  });
}

function notification(method: string, params: object): string {
  return `{"jsonrpc":"2.0","method":${JSON.stringify(method)},"params":${stringify(params)}}`;
}
