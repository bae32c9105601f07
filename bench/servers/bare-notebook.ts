// The least that any durable notebook server in Node does: one commit for a session, two for a cell,
// and a spare fork of Python. It checks, isolates and seals nothing, so its time is a floor under bx's.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect, type Socket } from 'node:net';
import { json } from 'node:stream/consumers';
import pg from 'pg';

const [forkServer = '', databaseUrl] = process.argv.slice(2);
const REFILL_DELAY_MS = 40;

const db = new pg.Client(databaseUrl);
await db.connect();
await db.query('CREATE TABLE events (body text)');
let spare = connect(forkServer);
let kernel: Socket | undefined;

async function commit(body: string): Promise<string> {
  await db.query({ name: 'insert', text: 'INSERT INTO events VALUES ($1)', values: [body] });
  return body;
}

function startSession(): Promise<string> {
  const last = kernel;
  kernel = spare;
  setTimeout(() => {
    last?.end();
    spare = connect(forkServer);
  }, REFILL_DELAY_MS);
  return commit('');
}

async function runCell(code: string, on: Socket): Promise<string> {
  on.write(`${JSON.stringify(await commit(code))}\n`);
  return commit(String(await once(on, 'data')).trim());
}

const server = createServer((request, response) => {
  void json(request)
    .then((code) => (typeof code === 'string' && kernel ? runCell(code, kernel) : startSession()))
    .then((result) => response.end(result));
}).listen(0, '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
