import {
  type Approval,
  type Cell,
  type Change,
  type Failure,
  type RunEvent,
  type RunSummary,
  type Withheld,
  WITHHELD,
} from '@bx/contract';
import type { Reason } from './lens.js';

export interface Verdict {
  /** Why the viewer may not see what the code, the model or the owner made of the session's data. */
  content?: Reason;
  /** Why they may not see the records of its writes as bx read them. Set whenever `content` is. */
  records?: Reason;
}

const CELL_PARTS = ['code', 'stdout', 'stderr', 'value', 'error', 'facts', 'artifacts', 'changes'];
const RUN_PARTS = ['goal', 'plan', 'answer', 'output', 'figures', 'error', 'warnings', 'metadata'];

export function explain({ code, fields }: Reason): string {
  const named = fields.length > 0 ? ` (${fields.join(', ')})` : '';
  return {
    hidden_fields: `It comes from a session that saw values which are masked for you${named}.`,
    hidden_rows: 'It comes from a session that saw records outside your row scope.',
    unchecked:
      'It comes from a session that held data, such as a file, which cannot be checked against your masks and row rules.',
  }[code];
}

export function notice(reason: Reason, parts: string[]): Withheld {
  return { ...reason, parts, message: explain(reason) };
}

// Each shape below is built from what is safe to show, so a new property is withheld until it is named.

export function changesUnder({ content, records }: Verdict, changes: Change[]): Change[] {
  if (!records) return changes;
  return changes.map(({ callId, operation, status, struck, arguments: args }) => {
    return { callId, operation, status, struck, arguments: content ? {} : args };
  });
}

export function cellUnder({ content, records }: Verdict, cell: Cell): Cell {
  if (!records || (!content && cell.changes.length === 0)) return cell;
  const changes = changesUnder({ content, records }, cell.changes);
  if (!content) return { ...cell, changes, withheld: notice(records, ['changes']) };

  const { id, sessionId, runId, status, language, approvalId, durationMs } = cell;
  return {
    ...{ id, sessionId, runId, status, language, approvalId, durationMs, changes },
    ...{ code: WITHHELD, stdout: '', stderr: '', value: null, error: bareFailure(cell.error) },
    ...{ notices: [], facts: [], artifacts: [] },
    requests: cell.requests?.map(({ id, kind, name, cellId, expiresAt }) => {
      return { id, kind, name, cellId, expiresAt, arguments: {} };
    }),
    withheld: notice(content, CELL_PARTS),
  };
}

export function runUnder({ content }: Verdict, run: RunSummary): RunSummary {
  if (!content) return run;
  const { id, sessionId, agent, subject, status, steps, usage, dryRun, parent, script } = run;
  const { onBehalfOf, scheduleId, createdAt, endedAt } = run;
  return {
    ...{ id, sessionId, agent, subject, status, steps, usage, dryRun, parent, script },
    ...{
      onBehalfOf,
      scheduleId,
      createdAt,
      endedAt,
      goal: WITHHELD,
      error: bareFailure(run.error),
    },
    ...{ figures: [], warnings: [], warningCodes: [] },
    withheld: notice(content, RUN_PARTS),
  };
}

/**
 * Its changes are already under the viewer's masks. A comment or a failure may quote the records that
 * they show, and so may the output, since a rehearsal predicts its writes' results from them.
 */
export function approvalUnder(
  { content, records }: Verdict,
  approval: Approval,
  reader: string,
): Approval {
  if (!records) return approval;
  const decisions = approval.decisions.map(({ subject, roles, verdict, comment, struck, at }) => {
    return {
      subject,
      roles,
      verdict,
      struck,
      at,
      comment: subject === reader ? comment : comment && WITHHELD,
    };
  });
  const changes = approval.changes.map((change) => {
    return { ...change, failure: change.failure && { ...change.failure, message: undefined } };
  });
  const hasOutput = Object.values(approval.output ?? {}).some(Boolean);
  const quoting = [
    ...(decisions.some(({ comment }) => comment === WITHHELD) ? ['decisions'] : []),
    ...(hasOutput ? ['output'] : []),
  ];
  if (!content) {
    return {
      ...approval,
      changes,
      decisions,
      output: undefined,
      withheld: quoting[0] ? notice(records, quoting) : undefined,
    };
  }

  const { id, kind, status, subject, agent, sessionId, runId, cellId, operation } = approval;
  const { changeCount, moreMayFollow, viewer, requirements, createdAt, expiresAt } = approval;
  return {
    ...{ id, kind, status, subject, agent, sessionId, runId, cellId, operation, decisions },
    ...{ changes, changeCount, moreMayFollow, viewer, requirements, createdAt, expiresAt },
    arguments: approval.arguments,
    tally: approval.tally,
    nextId: approval.nextId,
    code: WITHHELD,
    goal: approval.goal && WITHHELD,
    reason: approval.reason && WITHHELD,
    withheld: notice(content, ['code', 'goal', 'reason', ...quoting]),
  };
}

/** Nothing if the event is only words, such as the model's text or a cell's output. */
export function runEventUnder(verdict: Verdict, event: RunEvent): RunEvent | undefined {
  if ('cell' in event) return { ...event, cell: cellUnder(verdict, event.cell) };
  if (!verdict.content) return event;
  switch (event.type) {
    case 'run.started':
      return { type: event.type, goal: WITHHELD, withheld: notice(verdict.content, RUN_PARTS) };
    case 'cell.started': {
      const { type, step, cellId, language } = event;
      return { type, step, cellId, language, code: WITHHELD };
    }
    case 'run.finished':
      return { type: event.type, run: runUnder(verdict, event.run) };
    default:
      return undefined;
  }
}

/** Code can raise an error with any `code` it likes, so only one that looks like bx's own is kept. */
export function bareCode(code: string): string {
  return /^[a-z_]{1,40}$/.test(code) ? code : 'withheld';
}

function bareFailure(error: Failure | undefined): Failure | undefined {
  return error && { code: bareCode(error.code), message: WITHHELD };
}
