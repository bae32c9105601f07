import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BxClient } from '@bx/client';
import { type ModelConfig, PACKAGE_ROOT } from '@bx/config';
import type { AuditRecord } from '@bx/contract';
import { describeVerification } from '../client/audit.js';
import { RunView } from '../client/run-view.js';
import { follow, followRun } from '../client/run.js';
import { heading, indented, print, styled, table } from '../terminal.js';

export const EXAMPLE_DIR = join(PACKAGE_ROOT, 'examples/low-margin-orders');

const AGENT = 'buyer';
const SCRIPT = 'low-margin-orders';
const GOAL = 'Find the riskiest low-margin pending orders of the last 90 days.';
/** The usual goal takes three tables and a formula, which is beyond a small model. */
const SMALL_MODELS_GOAL = 'Which warehouse holds the most units on hand in total, and how many?';

interface Result {
  sessionId: string;
  answer?: string;
}

/** Resolves to whether the example gave an answer and left the audit chain intact. */
export async function showExample(
  analyst: BxClient,
  admin: BxClient,
  model?: ModelConfig,
): Promise<boolean> {
  const goal = model?.coaching ? SMALL_MODELS_GOAL : GOAL;
  heading('Goal');
  print(indented(goal));
  const { sessionId, answer } = await (model ? askModel(analyst, model, goal) : runScript(analyst));

  const calls = await admin.audit({ sessionId, kind: 'call' });
  const masked = new Set(calls.flatMap(({ detail }) => (detail.masked ?? []) as string[]));
  heading('Calls, as the audit log has them');
  print(indented(table(calls.map(describeCall)) || 'None.'));
  heading('Masked fields');
  print(
    indented(
      masked.size > 0
        ? `${[...masked].join(', ')}: replaced before the data entered the sandbox.`
        : 'None were fetched.',
    ),
  );

  heading('Answer');
  print(indented(answer ?? 'There is none: see the error above.'));
  const verification = await admin.verifyAudit();
  heading('Audit check');
  print(indented(describeVerification(verification)));
  return answer !== undefined && verification.ok;
}

function askModel(client: BxClient, { model }: ModelConfig, goal: string): Promise<Result> {
  print(styled('dim', `\nThe model ${model} writes the code.`));
  return followRun(client, { agent: AGENT, goal }, new RunView());
}

async function runScript(client: BxClient): Promise<Result> {
  const notice =
    "No model is configured, so this runs the example's saved script, not a model's code.";
  print(styled('yellow', `\n${notice}\nIt goes through the same queue, sandbox and proxy.`));
  const code = readFileSync(join(EXAMPLE_DIR, 'script.py'), 'utf8');

  const isSaved = (await client.scripts()).some(({ name }) => name === SCRIPT);
  if (!isSaved || (await client.getScript(SCRIPT)).cells[0]?.code !== code) {
    await client.saveScript({ name: SCRIPT, description: GOAL, agent: AGENT, cells: [{ code }] });
  }
  const { id } = await client.runScript(SCRIPT, {}, { wait: false });
  const { sessionId, output } = await follow(client, id, new RunView());
  return { sessionId, answer: typeof output === 'string' ? output : undefined };
}

function describeCall({ subject, operation, outcome, detail, payload }: AuditRecord): string[] {
  const args = (payload as { arguments?: object } | undefined)?.arguments;
  const rows = typeof detail.rows === 'number' ? `${detail.rows} rows` : '';
  const call = `${operation}${args ? ` ${JSON.stringify(args)}` : ''}`;
  return [subject, call, outcome ?? '', rows, `${String(detail.durationMs)} ms`];
}
