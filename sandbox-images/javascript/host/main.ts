// A tenant's JavaScript host, inside the OS sandbox. Each line of input names a new session's folder.

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onLines } from '../lines.js';
import { Session } from './session.js';
import { ThreadPool } from './thread-pool.js';

const SOCKETS = '/run/sandboxes';
const COLLECT_EVERY_MS = 5000;

declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };

async function compile(file: string): Promise<object> {
  return WebAssembly.compile(await readFile(new URL(import.meta.resolve(`quickjs-wasi/${file}`))));
}

const threads = new ThreadPool({
  engine: await compile('quickjs.wasm'),
  extensions: {
    encoding: await compile('encoding.so'),
    'structured-clone': await compile('structured-clone.so'),
  },
});
await threads.lend(() => Promise.resolve());

// Images are large and their handles small, so V8 sees little reason to collect them.
setInterval(() => globalThis.gc?.(), COLLECT_EVERY_MS);

onLines(process.stdin, (name) => new Session(join(SOCKETS, name), threads));
process.stdin.on('end', () => process.exit());
