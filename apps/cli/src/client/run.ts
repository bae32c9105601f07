import type { BxClient } from '@bx/client';
import { readTextFile } from '@bx/config';
import {
  BxError,
  isJsonObject,
  type JsonObject,
  messageOf,
  type NewRun,
  parseJson,
  type Run,
} from '@bx/contract';
import { printJson } from '../terminal.js';
import { Asker } from './asker.js';
import { chooseAgent, connect, type Output, type Target } from './connection.js';
import { type FileOptions, saveArtifacts, sessionWithFiles } from './files.js';
import { RunView } from './run-view.js';

const MAX_SCHEMA_BYTES = 1_000_000;

interface RunOptions extends Target, FileOptions {
  schema?: string;
}

export async function run(goal: string, options: RunOptions): Promise<void> {
  const client = connect();
  const wanted = {
    answerSchema: options.schema ? readSchema(options.schema) : undefined,
    agent: await chooseAgent(client, options),
    goal,
    sessionId: options.file ? await sessionWithFiles(client, options) : options.session,
    dryRun: options.dryRun,
  };
  await reportRun(client, await client.run(wanted, { wait: false }), options);
}

/** Shows a run that has begun, saves its artifacts, and sets the exit code. */
export async function reportRun(
  client: BxClient,
  { id }: Run,
  options: Output & FileOptions,
): Promise<void> {
  const ended = await follow(client, id, options.json ? undefined : new RunView());
  if (options.outputDir) await saveArtifacts(client, ended.cells, options.outputDir);
  if (options.json) printJson(ended);
  if (ended.status !== 'succeeded') process.exitCode = 1;
}

/** Starts a run and follows it to its end. */
export async function followRun(client: BxClient, wanted: NewRun, view?: RunView): Promise<Run> {
  const { id } = await client.run(wanted, { wait: false });
  return follow(client, id, view);
}

/** Ctrl-C cancels the run. */
export async function follow(client: BxClient, id: string, view?: RunView): Promise<Run> {
  const cancel = (): void => void client.cancelRun(id).catch(() => undefined);
  const asker = new Asker(client);
  process.once('SIGINT', cancel);
  try {
    for await (const event of client.events(id)) {
      view?.show(event);
      if (event.type === 'cell.waiting') asker.attendTo(event.cell.requests);
    }
    return await client.getRun(id);
  } finally {
    asker.close();
    process.off('SIGINT', cancel);
  }
}

function readSchema(file: string): JsonObject {
  const text = readTextFile(file, MAX_SCHEMA_BYTES);
  try {
    const schema = parseJson(text);
    if (isJsonObject(schema)) return schema;
    throw new Error('it is not an object');
  } catch (error) {
    throw new BxError('invalid_file', `${file} is not a JSON Schema: ${messageOf(error)}.`);
  }
}
