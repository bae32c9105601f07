import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import {
  BxError,
  cellFactSchema,
  messageOf,
  rehearsedOutputSchema,
  withDeadline,
} from '@bx/contract';
import { JSONRPCClient, type JSONRPCResponse } from 'json-rpc-2.0';
import { z } from 'zod';
import { traceparent } from '../tracing/spans.js';
import { readLines } from './json-lines.js';

const DEADLINE_MS = 10_000;
/** For requests that last as long as a cell or its writes, which have limits of their own. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const cellBindingSchema = z.strictObject({
  tenant: z.string(),
  cellId: z.uuid(),
  attempt: z.int(),
  /** A past cell that is being run again, from its journal alone, to restore the session. */
  replayOf: z.uuid().optional(),
  /** For a throwaway run of the cell: the socket of the real one, which waits for it. */
  rehearses: z.string().optional(),
  /** The span of the cell, under which its calls belong. */
  traceparent: z.string().optional(),
  socketPath: z.string(),
});
export type CellBinding = z.infer<typeof cellBindingSchema>;

const interruptionSchema = z.enum(['parked', 'retry', 'diverged']);
/** The cell must wait without its sandbox; the platform failed under it; or its replay took another path. */
export type Interruption = z.infer<typeof interruptionSchema>;

const newsSchema = z.enum([...interruptionSchema.options, 'resting', 'awake', 'rehearse', 'ended']);
export type CellNews = z.infer<typeof newsSchema>;

const rehearsalTermsSchema = z.object({
  /** The real cell's tape so far. */
  clock: z.object({ readings: z.int(), tape: z.string() }).optional(),
  limitMs: z.int(),
});
export type RehearsalTerms = z.infer<typeof rehearsalTermsSchema>;

export const rehearsalEndSchema = z.object({
  /** It ran to the end of the cell, without an error. */
  isComplete: z.boolean(),
  output: rehearsedOutputSchema.optional(),
});
export type RehearsalEnd = z.infer<typeof rehearsalEndSchema>;

const cellEndSchema = z.object({
  interruption: interruptionSchema.optional(),
  /** It did not come again to a write that an earlier attempt had journalled. */
  missedWrites: z.boolean(),
  facts: z.array(cellFactSchema),
});
export type CellEnd = z.infer<typeof cellEndSchema>;

interface Link {
  socket: Socket;
  client: JSONRPCClient;
}

/** The worker's side of the control socket. It reconnects when the proxy has restarted. */
export class ProxyControl {
  private link: Promise<Link> | undefined;

  constructor(private readonly path: string) {}

  /** From now until `endCell`, calls on this socket are this cell's. */
  async beginCell(binding: CellBinding): Promise<void> {
    await this.request('cell.begin', { ...binding, traceparent: traceparent() });
  }

  /** Calls on `otherPath`, from the session's other language, are that cell's too. */
  async joinCell(socketPath: string, otherPath: string): Promise<void> {
    await this.request('cell.join', { socketPath, otherPath });
  }

  async waitedMs(socketPath: string): Promise<number> {
    return z.number().parse(await this.request('cell.waited', { socketPath }));
  }

  /** Resolves when the cell is interrupted, ends or wants a rehearsal, or when `isResting` is no longer true of it. */
  async newsOf(socketPath: string, isResting: boolean): Promise<CellNews> {
    const params = { socketPath, isResting };
    return newsSchema.parse(await this.request('cell.news', params, LONGEST_TIMER_MS));
  }

  /** Nothing if the cell no longer waits for a rehearsal. */
  async rehearsalTerms(socketPath: string): Promise<RehearsalTerms | null> {
    return rehearsalTermsSchema
      .nullable()
      .parse(await this.request('rehearsal.terms', { socketPath }));
  }

  async endRehearsal(socketPath: string, end: RehearsalEnd): Promise<void> {
    await this.request('rehearsal.end', { socketPath, ...end });
  }

  /** Resolves, once the cell's calls have settled, to what the proxy saw of them. */
  async endCell(socketPath: string, willResume = false): Promise<CellEnd> {
    return cellEndSchema.parse(
      await this.request('cell.end', { socketPath, willResume }, LONGEST_TIMER_MS),
    );
  }

  async closeSocket(socketPath: string): Promise<void> {
    await this.request('socket.close', { socketPath });
  }

  async close(): Promise<void> {
    const link = await this.link?.catch(() => undefined);
    link?.socket.destroy();
  }

  private async request(method: string, params: object, ms = DEADLINE_MS): Promise<unknown> {
    try {
      const { client } = await (this.link ??= this.connect());
      const late = (): Error => new Error(`no answer within ${ms / 1000} s`);
      return (await withDeadline(client.request(method, params), ms, late)) as unknown;
    } catch (cause) {
      const message = `The proxy is unavailable: ${messageOf(cause)}`;
      throw new BxError('proxy_unavailable', message, { cause });
    }
  }

  private async connect(): Promise<Link> {
    const socket = connect(this.path);
    const client = new JSONRPCClient(
      (request) => void socket.write(`${JSON.stringify(request)}\n`),
    );
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      this.link = undefined;
      client.rejectAllPendingRequests('it closed the connection');
    });
    readLines(socket, {
      maxBytes: 1024 * 1024,
      onLine: (line) => client.receive(JSON.parse(line) as JSONRPCResponse),
      onOverflow: () => socket.destroy(),
    });
    await once(socket, 'connect');
    return { socket, client };
  }
}
