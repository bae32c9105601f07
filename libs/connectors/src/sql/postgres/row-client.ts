import { EventEmitter } from 'node:events';
import pg from 'pg';
import type { TextRow } from '../database.js';
import { RowReader } from './row-reader.js';

/** pg has this member, but its types leave it out. It is given the socket, once any TLS is set up. */
interface Wire {
  attachListeners(stream: EventEmitter): void;
}

/** A client with a `RowReader` between its socket and pg's own parser. */
export class RowClient extends pg.Client {
  private readonly reader: RowReader;

  constructor(config?: pg.ClientConfig) {
    super(config);
    const others = new EventEmitter();
    this.reader = new RowReader((message) => others.emit('data', message));
    const wire = this.connection as unknown as Wire;
    wire.attachListeners(others);
    wire.attachListeners = (socket) =>
      socket.on('data', (part: Buffer) => {
        try {
          this.reader.take(part);
        } catch (error) {
          this.connection.stream.destroy(error as Error);
        }
      });
  }

  /** The rows that arrive during `work`, which pg then does not see. */
  async withRows<T>(work: () => Promise<T>): Promise<[TextRow[], T]> {
    try {
      return [(this.reader.rows = []), await work()];
    } finally {
      this.reader.rows = undefined;
    }
  }
}
