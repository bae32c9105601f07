import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { availableParallelism } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { keepRunning } from './keep-running.js';
import { type PrivateServer, Supervised } from './private-server.js';
import { findProgram } from './programs.js';

export const LLAMA_CONTEXT_TOKENS = 8192;

export interface LlamaServer extends PrivateServer {
  model: string;
  apiKey: string;
}

/** Serves a GGUF file on loopback. Its key keeps the host's other users from its cached prompts. */
export async function startLlama(modelFile: string, privateDir: string): Promise<LlamaServer> {
  const port = await freePort();
  const apiKey = randomBytes(24).toString('hex');
  const keyFile = join(privateDir, 'llama.key');
  writeFileSync(keyFile, apiKey, { mode: 0o600 });

  const command = [
    ...[findProgram('llama-server'), '--model', resolve(modelFile), '--no-webui'],
    ...['--host', '127.0.0.1', '--port', String(port), '--api-key-file', keyFile],
    ...['--ctx-size', String(LLAMA_CONTEXT_TOKENS), '--parallel', '1'],
    // On a CPU, thinking aloud takes minutes for each turn.
    ...['--threads', String(availableParallelism()), '--reasoning', 'off'],
  ];
  const server = await keepRunning({
    name: 'model server',
    url: `http://127.0.0.1:${port}/v1`,
    launch: () => new Supervised('model server', command),
    readyLine: /listening on http/,
    stopSignal: 'SIGTERM',
  });
  return Object.assign(server, { model: basename(modelFile, '.gguf'), apiKey });
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
