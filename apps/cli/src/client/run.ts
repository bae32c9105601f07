import type { NewRun, Run } from '@bx/api';
import type { BxClient } from '@bx/client';
import { printJson } from '../terminal.js';
import { chooseAgent, connect, type Target } from './connection.js';
import { type FileOptions, saveArtifacts, sessionWithFiles } from './files.js';
import { RunView } from './run-view.js';

export async function run(goal: string, options: Target & FileOptions): Promise<void> {
  const client = connect();
  const wanted = {
    agent: await chooseAgent(client, options),
    goal,
    sessionId: options.file ? await sessionWithFiles(client, options) : options.session,
    dryRun: options.dryRun,
  };
  const ended = await followRun(client, wanted, options.json ? undefined : new RunView());
  if (options.outputDir) await saveArtifacts(client, ended.cells, options.outputDir);
  if (options.json) printJson(ended);
  if (ended.status !== 'succeeded') process.exitCode = 1;
}

/** Starts a run and follows it to its end. Ctrl-C cancels it. */
export async function followRun(client: BxClient, wanted: NewRun, view?: RunView): Promise<Run> {
  const { id } = await client.run(wanted, { wait: false });
  const cancel = (): void => void client.cancelRun(id).catch(() => undefined);
  process.once('SIGINT', cancel);
  try {
    for await (const event of client.events(id)) view?.show(event);
    return await client.getRun(id);
  } finally {
    process.off('SIGINT', cancel);
  }
}
