import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, join, parse } from 'node:path';
import type { BxClient } from '@bx/client';
import { BxError, type Cell, MAX_FILE_BYTES, messageOf } from '@bx/contract';
import { plain } from '../terminal.js';
import { chooseAgent, connect, type Target } from './connection.js';

export interface FileOptions {
  file?: string[];
  outputDir?: string;
}

/** The session to work in, with the files uploaded. A new one is made only once all are read. */
export async function sessionWithFiles(
  client: BxClient,
  options: Target & FileOptions,
): Promise<string> {
  const contents = new Map<string, Buffer>();
  for (const path of options.file ?? []) {
    const name = basename(path);
    if (contents.has(name)) {
      throw new BxError('invalid_file', `Two files are named ${name}. Rename one.`);
    }
    contents.set(name, await readUpload(path));
  }
  const id = options.session ?? (await client.createSession(await chooseAgent(client, options))).id;
  for (const [name, bytes] of contents) await client.uploadFile(id, name, bytes);
  return id;
}

/** Replaces no file: a name that is taken gets a number. */
export async function saveArtifacts(
  client: BxClient,
  cells: Cell[],
  folder: string,
): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const { id, name } of cells.flatMap((cell) => cell.artifacts)) {
    const path = await writeUnderFreeName(folder, basename(name), await client.artifact(id));
    console.error(plain(`Saved ${path}`));
  }
}

export async function getArtifact(id: string, { output }: { output?: string }): Promise<void> {
  if (!output && process.stdout.isTTY) {
    throw new BxError('invalid_request', 'Give --output FILE, or redirect standard output.');
  }
  const bytes = await connect().artifact(id);
  if (output) await writeFile(output, bytes);
  else process.stdout.write(bytes);
}

export async function downloadRun(runId: string, options: { outputDir: string }): Promise<void> {
  const client = connect();
  await saveArtifacts(client, (await client.getRun(runId)).cells, options.outputDir);
}

async function readUpload(path: string): Promise<Buffer> {
  try {
    if ((await stat(path)).size <= MAX_FILE_BYTES) return await readFile(path);
  } catch (cause) {
    const missing = (cause as NodeJS.ErrnoException).code === 'ENOENT';
    const reason = missing ? 'there is no such file' : messageOf(cause);
    throw new BxError('invalid_file', `Cannot read ${path}: ${reason}.`, { cause });
  }
  throw new BxError('too_large', `${path} is over the limit of ${MAX_FILE_BYTES / 1e6} MB.`);
}

async function writeUnderFreeName(
  folder: string,
  wanted: string,
  bytes: Uint8Array,
): Promise<string> {
  const { name, ext } = parse(wanted);
  for (let number = 1; ; number++) {
    const path = join(folder, number === 1 ? wanted : `${name} (${number})${ext}`);
    try {
      await writeFile(path, bytes, { flag: 'wx' });
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
