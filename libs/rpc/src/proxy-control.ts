import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { BxError, messageOf, withDeadline } from '@bx/errors';
import { readLines } from '@bx/json';
import { JSONRPCClient, type JSONRPCResponse } from 'json-rpc-2.0';
import { z } from 'zod';

const DEADLINE_MS = 10_000;
/** Ending a cell waits for writes already sent, which a connector's timeout bounds. */
const END_DEADLINE_MS = 330_000;

export const cellBindingSchema = z.strictObject({
  tenant: z.string(),
  cellId: z.uuid(),
  socketPath: z.string(),
});
export type CellBinding = z.infer<typeof cellBindingSchema>;

interface Link {
  socket: Socket;
  client: JSONRPCClient;
}

/** The worker's side of the control socket. It reconnects when the proxy has restarted. */
export class ProxyControl {
  private link: Promise<Link> | undefined;

  constructor(private readonly path: string) {}

  async ping(): Promise<void> {
    await this.request('ping', {});
  }

  /** From now until `endCell`, calls on this socket are this cell's. */
  async beginCell(binding: CellBinding): Promise<void> {
    await this.request('cell.begin', binding);
  }

  async waitedMs(socketPath: string): Promise<number> {
    return z.number().parse(await this.request('cell.waited', { socketPath }));
  }

  /** Resolves, once the cell's calls have settled, to the operations of the writes it sent. */
  async endCell(socketPath: string): Promise<string[]> {
    const writes = await this.request('cell.end', { socketPath }, END_DEADLINE_MS);
    return z.array(z.string()).parse(writes);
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
      maxBytes: 64 * 1024,
      onLine: (line) => client.receive(JSON.parse(line) as JSONRPCResponse),
      onOverflow: () => socket.destroy(),
    });
    await once(socket, 'connect');
    return { socket, client };
  }
}
