import type { Cell } from '@bx/api';
import type { Limits } from '@bx/config';
import { BxError } from '@bx/errors';
import type { CellService } from '@bx/sessions';
import type { Action } from './conversation.js';
import { observe } from './observation.js';
import type { RunState } from './run-state.js';

const CANCEL_WAIT_MS = 5000;

/** Failures of the platform. No change to the code would repair them. */
const BEYOND_REPAIR = /^((queue|worker|sandbox|proxy|audit|database)_unavailable|cancelled)$/;

interface Context {
  state: RunState;
  limits: Limits;
  cells: CellService;
  signal: AbortSignal;
}

/** Runs a reply's code in order. After one piece fails the rest is skipped: it may depend on it. */
export async function runActions(
  context: Context,
  actions: Action[],
): Promise<{ texts: string[]; failure?: string }> {
  const texts: string[] = [];
  let failure: string | undefined;

  for (const action of actions) {
    if (failure) {
      texts.push('Not run, because the code before it failed.');
    } else if (action.problem) {
      texts.push(`Not run. ${action.problem}`);
      failure = action.problem;
    } else {
      const cell = await runCell(context, action);
      texts.push(observe(cell, context.limits.maxResultChars));
      failure = cell.error?.message;
    }
  }
  return { texts, failure };
}

async function runCell({ state, cells, signal }: Context, { cellId, code }: Action): Promise<Cell> {
  const { caller, run } = state;
  const step = state.progress.steps;
  const language = 'python';
  signal.throwIfAborted();
  await state.emit({ type: 'cell.started', step, cellId, language, code });
  await cells.submitForRun(caller, {
    id: cellId,
    sessionId: run.sessionId,
    runId: run.id,
    language,
    code,
  });

  let cell = await cells.wait(caller, cellId, signal);
  if (signal.aborted) {
    if ((signal.reason as BxError).code === 'handed_over') throw signal.reason;
    await cells.cancel(caller, cellId);
    cell = await cells.wait(caller, cellId, AbortSignal.timeout(CANCEL_WAIT_MS));
  }
  await state.emit({ type: 'cell.finished', step, cell });

  signal.throwIfAborted();
  if (cell.error && BEYOND_REPAIR.test(cell.error.code)) {
    throw new BxError(cell.error.code, cell.error.message);
  }
  return cell;
}
