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

/** A business system with nothing to do but serve prepared pages. `count` shortens its list. */
export function serveRows(total: number, rowAt: (index: number) => object): void {
  const pages = Array.from({ length: total / PAGE_ROWS }, (_, page) => {
    const rows = Array.from({ length: PAGE_ROWS }, (_, row) => rowAt(page * PAGE_ROWS + row));
    return Buffer.from(JSON.stringify(rows));
  });
  serve((request, response) => {
    const query = new URL(request.url ?? '', 'http://localhost').searchParams;
    const [count, offset] = [Number(query.get('count') ?? total), Number(query.get('offset'))];
    const page = (offset < count && pages[offset / PAGE_ROWS]) || Buffer.from('[]');
    const parts = [Buffer.from(`{"total":${count},"results":`), page, Buffer.from('}')];
    response.setHeader('content-type', 'application/json').end(Buffer.concat(parts));
  });
}
