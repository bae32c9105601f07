import { extname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Cell, hasEnded, MAX_CODE_CHARS } from '@bx/api';
import type { BxClient } from '@bx/client';
import { readTextFile } from '@bx/config';
import { plain, printJson } from '../terminal.js';
import { describeChange } from './approvals.js';
import { describeFailure, describeWait } from './cell-view.js';
import { chooseAgent, connect, type Target } from './connection.js';

const LANGUAGE_BY_EXTENSION: Record<string, string> = { '.js': 'javascript', '.ts': 'typescript' };
const POLL_MS = 500;
const MAX_BYTES_PER_CHAR = 4;

export async function exec(file: string, options: Target & { language?: string }): Promise<void> {
  const code = readTextFile(file === '-' ? 0 : file, MAX_CODE_CHARS * MAX_BYTES_PER_CHAR);
  const language = options.language ?? LANGUAGE_BY_EXTENSION[extname(file)];
  const client = connect();
  const sessionId =
    options.session ?? (await client.createSession(await chooseAgent(client, options))).id;

  const cell = await awaitEnd(
    client,
    await client.execute(sessionId, code, { language, dryRun: options.dryRun }),
  );
  if (!options.session) await client.endSession(sessionId).catch(() => undefined);
  if (cell.status !== 'succeeded') process.exitCode = 1;
  if (options.json) return printJson(cell);

  const lines = (texts: (string | undefined)[]): string =>
    texts.map((text) => (text ? `${text}\n` : '')).join('');
  const files = cell.artifacts.map(({ id, name }) => `${name}: ${client.url}/v1/artifacts/${id}`);
  write(process.stdout, cell.stdout + lines([cell.valueText]));
  write(
    process.stderr,
    cell.stderr +
      lines([
        ...cell.notices,
        ...files,
        ...cell.changes.map(describeChange),
        cell.error && describeFailure(cell.error),
      ]),
  );
}

/** Output that is piped to a file stays exactly as the code wrote it. */
function write(stream: NodeJS.WriteStream, text: string): void {
  stream.write(stream.isTTY ? plain(text) : text);
}

/** If this command is stopped meanwhile, the cell goes on waiting without it. */
async function awaitEnd(client: BxClient, first: Cell): Promise<Cell> {
  let cell = first;
  for (let said = ''; !hasEnded(cell.status); cell = await client.getCell(cell.id)) {
    const wait = describeWait(cell);
    if (cell.status !== 'running' && wait !== said) console.error((said = wait));
    await sleep(POLL_MS);
  }
  return cell;
}
