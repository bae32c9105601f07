import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { PAGE_ROWS } from '../order-lines.js';

const KEEP_ALIVE_MS = 600_000;

/** Listens on loopback, and prints its address. */
export function serve(listener: RequestListener): void {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listener);
  server.listen(0, '127.0.0.1', () => {
    console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  });
}

/** A business system with nothing to do but serve prepared rows. `count` shortens its list. */
export function serveRows(total: number, rowAt: (index: number) => object): void {
  const rows = Array.from({ length: total }, (_, index) => `${JSON.stringify(rowAt(index))},`);
  const all = Buffer.from(rows.join(''));
  let length = 0;
  const starts = [0, ...rows.map((row) => (length += Buffer.byteLength(row)))];
  serve((request, response) => {
    const query = new URL(request.url ?? '', 'http://localhost').searchParams;
    const [count, offset] = [Number(query.get('count') ?? total), Number(query.get('offset'))];
    // bx lets its pages overlap by a row, so one may start anywhere.
    const end = Math.min(offset + PAGE_ROWS, count, total);
    const page = offset < end ? all.subarray(starts[offset], (starts[end] ?? 0) - 1) : Buffer.of();
    const parts = [Buffer.from(`{"total":${count},"results":[`), page, Buffer.from(']}')];
    response.setHeader('content-type', 'application/json').end(Buffer.concat(parts));
  });
}
