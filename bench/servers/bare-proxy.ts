// The least that any recording proxy in Node does: fetch, parse, commit, pass on. It checks, masks
// and seals nothing, so its time is a floor under bx's.

import { createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { zstdCompressSync } from 'node:zlib';
import { Batches } from '@bx/runtime';
import pg from 'pg';
import { request } from 'undici';

const [socketPath = '', databaseUrl, erpUrl, token] = process.argv.slice(2);
const PAGE_ROWS = 1000;

const db = new pg.Client(databaseUrl);
await db.connect();
await db.query('CREATE TABLE replies (body bytea)');
const commits = new Batches<Buffer, void>(async (_, bodies) => {
  const places = bodies.map((_, at) => `($${at + 1})`).join();
  const text = `INSERT INTO replies VALUES ${places}`;
  await db.query({ name: `insert ${bodies.length}`, text, values: bodies });
  return [];
});

async function get<Body>(path: string): Promise<Body> {
  const headers = { authorization: `Bearer ${token}` };
  return (await request(`${erpUrl}${path}`, { headers })).body.json() as Promise<Body>;
}

async function relayOne(socket: Socket, path: string): Promise<void> {
  const text = JSON.stringify(await get(path));
  await commits.add('', Buffer.from(text));
  socket.write(`${text}\n`);
}

/** A line for each page, and then an empty list. The next page is fetched meanwhile. */
async function relayList(socket: Socket, path: string): Promise<void> {
  const pageAt = (offset: number): Promise<{ results: unknown[] }> =>
    get(`${path}&offset=${offset}&limit=${PAGE_ROWS}`);
  for (let offset = 0, next = pageAt(0); ;) {
    const { results } = await next;
    if (results.length > 0) next = pageAt((offset += results.length));
    const text = JSON.stringify(results);
    await commits.add('', zstdCompressSync(text));
    socket.write(`${text}\n`);
    if (results.length === 0) return;
  }
}

createServer((socket) => {
  createInterface(socket).on('line', (path) => {
    void (path.includes('?') ? relayList : relayOne)(socket, path);
  });
}).listen(socketPath, () => console.log(socketPath));
