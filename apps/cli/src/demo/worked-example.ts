import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AuditRecord } from '@bx/api';
import type { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { describeVerification } from '../client/audit.js';
import { printCode, printOutcome } from '../client/cell-view.js';
import { RunView } from '../client/run-view.js';
import { followRun } from '../client/run.js';
import { heading, indented, print, styled, table } from '../terminal.js';

export const EXAMPLE_DIR = join(PACKAGE_ROOT, 'examples/low-margin-orders');

const AGENT = 'buyer';
const GOAL = 'Find the riskiest low-margin pending orders of the last 90 days.';

interface Result {
  sessionId: string;
  answer?: string;
}

/** Resolves to whether the example gave an answer and left the audit chain intact. */
export async function showExample(
  analyst: BxClient,
  admin: BxClient,
  model?: string,
): Promise<boolean> {
  heading('Goal');
  print(indented(GOAL));
  const { sessionId, answer } = model ? await askModel(analyst, model) : await runScript(analyst);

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

function askModel(client: BxClient, model: string): Promise<Result> {
  print(styled('dim', `\nThe model ${model} writes the code.`));
  return followRun(client, { agent: AGENT, goal: GOAL }, new RunView());
}

async function runScript(client: BxClient): Promise<Result> {
  const notice =
    "No model is configured, so this runs the example's saved script, not a model's code.";
  print(styled('yellow', `\n${notice}\nIt goes through the same queue, sandbox and proxy.`));
  const code = readFileSync(join(EXAMPLE_DIR, 'script.py'), 'utf8');
  printCode(code);

  const session = await client.createSession(AGENT);
  const { valueText, ...cell } = await client.execute(session.id, code);
  printOutcome(cell);
  return { sessionId: session.id, answer: valueText };
}

function describeCall({ subject, operation, outcome, detail, payload }: AuditRecord): string[] {
  const args = (payload as { arguments?: object } | undefined)?.arguments;
  const rows = typeof detail.rows === 'number' ? `${detail.rows} rows` : '';
  const call = `${operation}${args ? ` ${JSON.stringify(args)}` : ''}`;
  return [subject, call, outcome ?? '', rows, `${String(detail.durationMs)} ms`];
}
