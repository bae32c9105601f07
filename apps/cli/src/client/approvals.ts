import {
  type Approval,
  BxError,
  describeDoubt,
  type Doubt,
  isJsonObject,
  type RehearsedOutput,
  type ReviewedChange,
  type Settlement,
} from '@bx/contract';
import { heading, indented, print, printJson } from '../terminal.js';
import { connect, type Output } from './connection.js';
import { describeWithheld } from './withheld-view.js';

type Commented = Output & { comment?: string };

export async function listApprovals({ json }: Output): Promise<void> {
  const items = await connect().approvals({ status: 'pending' });
  if (json) return printJson({ items, nextCursor: null });
  if (items.length === 0) print('Nothing is waiting for a decision.');
  for (const approval of items) printApproval(approval);
}

export async function decide(
  id: string,
  approve: boolean,
  { json, comment, strike: named }: Commented & { strike?: string[] },
): Promise<void> {
  const client = connect();
  const strike = named && callIdsOf(named, await client.getApproval(id));
  report(await client.decide(id, { approve, strike, comment }), json);
}

function callIdsOf(named: string[], { changes }: Approval): string[] {
  return named.map((text) => {
    const name = text.trim();
    const change = changes.find(({ callId }, place) => [callId, String(place + 1)].includes(name));
    if (change) return change.callId;
    const message = `--strike: "${name}" is not a write of this request. Give a number from 1 to ${changes.length}, or a call id.`;
    throw new BxError('invalid_request', message);
  });
}

export async function settle(
  id: string,
  outcome: Settlement['outcome'],
  { json, comment }: Commented,
): Promise<void> {
  report(await connect().settle(id, { outcome, comment }), json);
}

export function describeChange({
  operation,
  arguments: args,
  before,
  after,
  status,
  hiddenFields,
  outOfScope,
  irreversible,
  struck,
  doubts = [],
}: ReviewedChange): string {
  const lines = [`${operation} ${JSON.stringify(args)} [${struck ? 'struck out' : status}]`];
  if (irreversible && status === 'pending') lines.push('  This cannot be undone.');
  lines.push(...doubts.map((doubt) => indented(explainDoubt(doubt))));
  if (outOfScope) lines.push('  The record is outside your rows.');
  if (hiddenFields) lines.push(`  Changes what is masked for you: ${hiddenFields.join(', ')}`);
  if (!isJsonObject(before) || !isJsonObject(after)) return lines.join('\n');
  for (const field of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [from, to] = [before, after].map((record) => JSON.stringify(record[field] ?? null));
    if (from !== to) lines.push(`  ${field}: ${from} → ${to}`);
  }
  return lines.join('\n');
}

/** The text is an outsider's, so it is quoted, and cannot pass for a line of the request. */
function explainDoubt(doubt: Doubt): string {
  const { excerpt } = doubt.origin;
  const text = excerpt && JSON.stringify(excerpt.before + excerpt.match + excerpt.after);
  return [`In doubt: ${describeDoubt(doubt)}`, text && `  ${text}`].filter(Boolean).join('\n');
}

function printApproval({
  id,
  kind,
  subject,
  goal,
  reason,
  requirements,
  changes,
  code,
  viewer,
  withheld,
  moreMayFollow,
  output,
}: Approval): void {
  const act = changes[0]?.isRead ? 'read' : 'write';
  heading(
    `${id}: ${kind === 'write' ? `${subject} asks to ${act}` : `did ${subject}'s write happen?`}`,
  );
  const needs = requirements.map(
    ({ role, people, reason }) => `Needs ${people} × ${role}: ${reason}`,
  );
  const lines = [
    goal && `Goal: ${goal}`,
    reason && `Reason: ${reason}`,
    withheld && describeWithheld(withheld),
    ...needs,
    viewer?.obstacle?.startsWith('hidden') &&
      `You cannot see all that changes, so you may ${kind === 'write' ? 'only reject' : 'not settle'} it.`,
    ...changes.map((change, place) => `${place + 1}. ${describeChange(change)}`),
    output && describeOutput(output),
    moreMayFollow && 'The rehearsal stopped before the end of the code, so it may ask again.',
  ];
  print(indented([...lines, `Code:\n${indented(code)}`].filter(Boolean).join('\n')));
}

function describeOutput({ stdout, stderr, valueText, error }: RehearsedOutput): string {
  const text = [stdout, stderr, valueText, error]
    .map((part) => part?.trimEnd())
    .filter(Boolean)
    .join('\n');
  return text && `Output, as rehearsed:\n${indented(text)}`;
}

function report(approval: Approval, json: boolean | undefined): void {
  if (json) printJson(approval);
  else if (approval.status === 'pending') print('Recorded. It needs another approver too.');
  else print(`Recorded: ${approval.status}.`);
}
