// A business system with nothing to do but serve prepared pages. Prints its address.

import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { orderLines, PAGE_ROWS } from './order-lines.js';

const rows = orderLines();
const pages = new Map<number, string>();
for (let offset = 0; offset <= rows.length; offset += PAGE_ROWS) {
  const results = rows.slice(offset, offset + PAGE_ROWS);
  pages.set(offset, JSON.stringify({ total: rows.length, results }));
}

const server = createServer((request, response) => {
  const offset = new URL(request.url ?? '', 'http://localhost').searchParams.get('offset');
  response.setHeader('content-type', 'application/json').end(pages.get(Number(offset)));
});
server.listen(0, '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
