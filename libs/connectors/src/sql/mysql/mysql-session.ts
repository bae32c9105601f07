import type { Socket } from 'node:net';
import type mysql from 'mysql2';
import type { Guard } from '../../protection/guard.js';
import {
  type Batch,
  CONNECT_TIMEOUT_MS,
  type Cursor,
  databaseError,
  type ResultColumn,
  type Statement,
  type TextRow,
} from '../database.js';
import { textOf, typeOf } from './mysql-types.js';

/** Too many connections, a shutdown, a deadlock, and a connection that was killed. */
const TRANSIENT = [1040, 1053, 1213, 1927];

export function toError(guard: Guard, error: unknown): unknown {
  const { errno = 0, sqlMessage } = error as { errno?: number; sqlMessage?: string };
  if (!sqlMessage) return error;
  return databaseError(guard, String(errno), sqlMessage, TRANSIENT.includes(errno));
}

export function columnsOf(fields: mysql.FieldPacket[] = []): ResultColumn[] {
  return fields.map((field) => ({ name: field.name, type: typeOf(field) }));
}

/** One connection inside a read-only transaction. MySQL sends all rows unasked, so reading pauses. */
export class MysqlSession implements Cursor {
  private fields: mysql.FieldPacket[] = [];
  private readonly rows: TextRow[] = [];
  private wanted = 0;
  private receivedBytes = 0;
  private isRunning = false;
  private isEnded = false;
  private error?: Error;
  private onProgress = (): void => undefined;
  private interrupt: (reason: unknown) => void = () => undefined;
  private readonly socket: Socket;

  constructor(
    readonly connection: mysql.PoolConnection,
    private readonly guard: Guard,
    private readonly kill: () => void,
  ) {
    this.socket = (connection as unknown as { stream: Socket }).stream;
    this.socket.on('data', this.onData);
    connection.on('error', this.fail);
  }

  run(sql: string, signal: AbortSignal): Promise<unknown> {
    return this.step(signal, () => this.connection.promise().query(sql));
  }

  start({ text, values = [] }: Statement): void {
    this.isRunning = true;
    this.connection
      .execute(text, values as string[])
      .on('fields', (fields: mysql.FieldPacket[] = []) => (this.fields = fields))
      .on('result', (row: unknown) => this.onRow(row))
      .on('error', this.fail)
      .on('end', () => {
        this.isRunning = false;
        this.onProgress();
      });
  }

  async read(count: number, signal: AbortSignal): Promise<Batch> {
    this.wanted = count;
    await this.step(signal, async () => {
      while (this.isRunning && this.rows.length < count) {
        const progress = new Promise<void>((resolve) => (this.onProgress = resolve));
        this.connection.resume();
        await progress;
      }
    });
    const rows = this.rows.splice(0, count);
    const isLast = !this.isRunning && this.rows.length === 0;
    const receivedBytes = rows.reduce((sum, row) => sum + lengthOf(row), 1);
    return { columns: columnsOf(this.fields), rows, isLast, receivedBytes };
  }

  /** One exchange, within the time and the size allowed. If it fails, the session is over. */
  async step<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const stopped = Promise.withResolvers<never>();
    const onAbort = (): void => stopped.reject(signal.reason);
    this.interrupt = stopped.reject;
    this.receivedBytes = 0;
    signal.addEventListener('abort', onAbort);
    try {
      signal.throwIfAborted();
      if (this.error) throw this.error;
      return await Promise.race([stopped.promise, work()]);
    } catch (error) {
      this.end({ isBroken: true });
      throw toError(this.guard, error);
    } finally {
      this.interrupt = () => undefined;
      signal.removeEventListener('abort', onAbort);
    }
  }

  async close(): Promise<void> {
    if (this.isRunning || this.isEnded) return this.end({ isBroken: true });
    this.connection.resume();
    await this.run('ROLLBACK', AbortSignal.timeout(CONNECT_TIMEOUT_MS)).catch(() => undefined);
    this.end({ isBroken: false });
  }

  private onRow(row: unknown): void {
    if (!Array.isArray(row)) return;
    this.rows.push(row.map((value, at) => textOf(value, this.fields[at]!)));
    if (this.rows.length < Math.max(this.wanted, 1)) return;
    this.connection.pause();
    this.onProgress();
  }

  private readonly onData = (chunk: Buffer): void => {
    this.receivedBytes += chunk.length;
    if (this.receivedBytes > this.guard.maxResponseBytes) this.fail(this.guard.responseTooLarge());
  };

  /** An error between two reads waits for the next, so that the list cannot pass for whole. */
  private readonly fail = (error: Error): void => {
    this.error ??= error;
    this.interrupt(error);
  };

  private end({ isBroken }: { isBroken: boolean }): void {
    if (this.isEnded) return;
    this.isEnded = true;
    this.socket.off('data', this.onData);
    this.connection.off('error', this.fail);
    if (!isBroken) return this.connection.release();
    if (this.isRunning) this.kill();
    this.connection.destroy();
    this.socket.destroy();
  }
}

function lengthOf(row: TextRow): number {
  return row.reduce((sum, text) => sum + (text?.length ?? 0), 0);
}
