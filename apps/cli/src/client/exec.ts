import { extname } from 'node:path';
import { MAX_CODE_CHARS } from '@bx/api';
import { readTextFile } from '@bx/config';
import { plain, printJson } from '../terminal.js';
import { describeFailure } from './cell-view.js';
import { chooseAgent, connect, type Target } from './connection.js';

const LANGUAGE_BY_EXTENSION: Record<string, string> = { '.js': 'javascript', '.ts': 'typescript' };
const MAX_BYTES_PER_CHAR = 4;

export async function exec(file: string, options: Target & { language?: string }): Promise<void> {
  const code = readTextFile(file === '-' ? 0 : file, MAX_CODE_CHARS * MAX_BYTES_PER_CHAR);
  const language = options.language ?? LANGUAGE_BY_EXTENSION[extname(file)];
  const client = connect();
  const sessionId =
    options.session ?? (await client.createSession(await chooseAgent(client, options))).id;

  const cell = await client.execute(sessionId, code, language).finally(async () => {
    if (!options.session) await client.endSession(sessionId).catch(() => undefined);
  });
  if (cell.status !== 'succeeded') process.exitCode = 1;
  if (options.json) return printJson(cell);

  const lines = (texts: (string | undefined)[]): string =>
    texts.map((text) => (text ? `${text}\n` : '')).join('');
  const files = cell.artifacts.map(({ id, name }) => `${name}: ${client.url}/v1/artifacts/${id}`);
  write(process.stdout, cell.stdout + lines([cell.valueText]));
  write(
    process.stderr,
    cell.stderr + lines([...cell.notices, ...files, cell.error && describeFailure(cell.error)]),
  );
}

/** Output that is piped to a file stays exactly as the code wrote it. */
function write(stream: NodeJS.WriteStream, text: string): void {
  stream.write(stream.isTTY ? plain(text) : text);
}
