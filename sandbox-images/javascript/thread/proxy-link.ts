import { connect, type Socket } from 'node:net';
import { onLines } from '../lines.js';

const MAX_REQUEST_BYTES = 1024 * 1024;
/** How the proxy starts a chunk of rows. Any other line is parsed to learn what it is. */
const ROWS = /^\{"jsonrpc":"2\.0","method":"rows","params":\{"id":(\d+),/;
const LONG_NUMBER = /[:,[](-?[\d.]{16,})/g;
/** Spelled out, this lets V8 skip through most text, five times sooner than with a count. */
const MANY_DIGITS = new RegExp('[\\d.]'.repeat(16));

interface Envelope {
  id?: number | null;
  method?: string;
  params?: { id: number };
}

/** One cell's requests to the proxy, on one connection. This is the sandbox's only way out. */
export class ProxyLink {
  /** Requests whose replies the code has not seen, and the size of their arguments. */
  readonly pending = new Map<number, number>();
  /** In the order of their arrival. */
  readonly replies = new Map<number, string>();
  readonly chunks: { id: number; line: string }[] = [];
  private socket: Socket | undefined;
  private lastId = 0;
  private pendingChars = 0;

  constructor(
    private readonly path: string,
    /** Requests wait outside the cell's heap, so they need a limit of their own. */
    private readonly maxPendingMb: number,
    private readonly onArrival: () => void,
  ) {}

  send(method: string, params: string, clock: object | undefined): number | undefined {
    const id = this.lastId + 1;
    const head = JSON.stringify({ jsonrpc: '2.0', id, method, clock });
    const line = `${head.slice(0, -1)},"params":${params}}\n`;
    if (Buffer.byteLength(line) > MAX_REQUEST_BYTES) return undefined;
    if (this.pendingChars + params.length > this.maxPendingMb * 2 ** 20) {
      throw new RangeError(
        `Calls that wait at once may have ${this.maxPendingMb} MB of arguments.`,
      );
    }

    (this.socket ??= this.connect()).write(line);
    this.pending.set(id, params.length);
    this.pendingChars += params.length;
    return (this.lastId = id);
  }

  take(id: number): string {
    const line = this.replies.get(id) ?? '';
    this.replies.delete(id);
    this.pendingChars -= this.pending.get(id) ?? 0;
    this.pending.delete(id);
    return line;
  }

  close(): void {
    this.socket?.destroy();
  }

  private connect(): Socket {
    const socket = connect(this.path);
    onLines(socket, (line) => this.onLine(line));
    socket.on('error', () => socket.destroy());
    return socket.on('close', () => {
      this.socket = undefined;
      const message = 'The proxy closed the connection before it answered';
      this.failAll(JSON.stringify({ error: { message, data: { code: 'proxy_unavailable' } } }));
    });
  }

  private onLine(line: string): void {
    const rowsOf = ROWS.exec(line)?.[1];
    const { id, method, params } = rowsOf
      ? { id: undefined, method: 'rows', params: { id: Number(rowsOf) } }
      : (JSON.parse(line) as Envelope);

    if (method === 'rows' && params) this.chunks.push({ id: params.id, line });
    else if (id) this.replies.set(id, line);
    else if (!method) this.failAll(line);
    this.onArrival();
  }

  private failAll(line: string): void {
    for (const id of this.pending.keys()) if (!this.replies.has(id)) this.replies.set(id, line);
    this.onArrival();
  }
}

/** Whether a double might change a number in this JSON. V8 tells far sooner than QuickJS could. */
export function hasLongNumbers(line: string): boolean {
  if (!MANY_DIGITS.test(line)) return false;
  return line
    .matchAll(LONG_NUMBER)
    .some(([, digits]) => String(Number(digits)) !== digits || Math.abs(Number(digits)) >= 2 ** 53);
}
