import { extname } from 'node:path';
import { readTextFile } from '@bx/config';
import { MAX_CODE_CHARS } from '@bx/contract';
import { plain, printJson } from '../terminal.js';
import { describeChange } from './approvals.js';
import { describeFailure, followCell } from './cell-view.js';
import { connect, type Target } from './connection.js';
import { type FileOptions, saveArtifacts, sessionWithFiles } from './files.js';

const LANGUAGE_BY_EXTENSION: Record<string, string> = { '.js': 'javascript', '.ts': 'typescript' };
const MAX_BYTES_PER_CHAR = 4;

interface ExecOptions extends Target, FileOptions {
  language?: string;
}

export async function exec(file: string, options: ExecOptions): Promise<void> {
  const code = readTextFile(file === '-' ? 0 : file, MAX_CODE_CHARS * MAX_BYTES_PER_CHAR);
  const language = options.language ?? LANGUAGE_BY_EXTENSION[extname(file)];
  const client = connect();
  const sessionId = await sessionWithFiles(client, options);

  const wanted = { language, dryRun: options.dryRun, wait: false };
  const { id } = await client.execute(sessionId, code, wanted);
  const shown = { stdout: 0, stderr: 0 };
  const cell = await followCell(client, id, ({ stream, text }) => {
    if (options.json) return;
    write(process[stream], text);
    shown[stream] += text.length;
  });
  if (options.outputDir) await saveArtifacts(client, [cell], options.outputDir);
  if (!options.session) await client.endSession(sessionId).catch(() => undefined);
  if (cell.status !== 'succeeded') process.exitCode = 1;
  if (options.json) return printJson(cell);

  const lines = (texts: (string | undefined)[]): string =>
    texts.map((text) => (text ? `${text}\n` : '')).join('');
  const files = cell.artifacts.map(({ id, name }) => `${name}: ${client.url}/v1/artifacts/${id}`);
  write(process.stdout, cell.stdout.slice(shown.stdout) + lines([cell.valueText]));
  write(
    process.stderr,
    cell.stderr.slice(shown.stderr) +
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
