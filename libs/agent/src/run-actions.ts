import { randomUUID } from 'node:crypto';
import type { AgentConfig, Limits } from '@bx/config';
import {
  BxError,
  type Cell,
  type CellOutput,
  hasEnded,
  type RunEvent,
  type Status,
} from '@bx/contract';
import { inputRequests } from '@bx/journal';
import type { CellService, CellSubmitter } from '@bx/sessions';
import type { Action, Observation } from './conversation.js';
import { observe } from './observing/observation.js';
import type { RunState } from './run-state.js';

const CANCEL_WAIT_MS = 5000;

/** Failures of the platform. No change to the code would repair them. */
const BEYOND_REPAIR = /^(\w+_unavailable|cancelled)$/;

/** The run's cell waits for a person, perhaps for days, so nobody drives the run meanwhile. */
export class Paused extends Error {
  constructor(readonly status: Status) {
    super('The run waits for a person');
  }
}

export interface ActionContext {
  state: RunState;
  agent: AgentConfig;
  limits: Limits;
  cells: CellService;
  submitter: CellSubmitter;
  signal: AbortSignal;
}

/** Runs a reply's code in order. After one piece fails the rest is skipped: it may depend on it. */
export async function runActions(
  context: ActionContext,
  actions: Action[],
  hintsFor: (failed: Cell) => string[],
): Promise<Observation[]> {
  const observations: Observation[] = [];
  for (const action of actions) {
    if (observations.some(({ error }) => error)) {
      observations.push({ text: 'Not run, because the code before it failed.', evidence: [] });
    } else if (action.problem) {
      const error = { code: 'not_run', message: action.problem };
      observations.push({ text: `Not run. ${action.problem}`, evidence: [], error });
    } else {
      const cell = await runCell(context, action);
      const hints = cell.error ? hintsFor(cell) : [];
      observations.push(observe(cell, context.limits.maxResultChars, hints));
    }
  }
  return observations;
}

/** Runs a cell of bx's own, to brief the model. It is audited, but not shown among the run's. */
export async function runAside(
  context: ActionContext,
  action: Pick<Action, 'language' | 'code'>,
): Promise<Cell> {
  const cellId = randomUUID();
  (context.state.progress.asides ??= []).push(cellId);
  await context.state.save(undefined, []);
  return runCell(context, { ...action, cellId });
}

export async function runCell(
  { state, cells, submitter, signal }: ActionContext,
  { cellId, code, language = 'python', dryRun: isDryCell = false }: Action,
): Promise<Cell> {
  const { caller, run, progress } = state;
  const step = progress.steps;
  const isAside = progress.asides?.includes(cellId);
  /** A resumed run comes through here again, and its listeners have had these events. */
  const announce = async (key: string, event: RunEvent): Promise<void> => {
    if (isAside || progress.announced.includes(key)) return;
    progress.announced.push(key);
    await state.save(undefined, [event]);
  };

  if (!progress.announced.includes(`started ${cellId}`)) signal.throwIfAborted();
  await announce(`started ${cellId}`, { type: 'cell.started', step, cellId, language, code });
  const { sessionId, id: runId } = run;
  const dryRun = run.dryRun || isDryCell;
  await submitter.submitForRun(caller, { id: cellId, sessionId, runId, language, code, dryRun });

  // If output cannot be stored, neither can the cell's end, and that reports the cause.
  const onOutput = (output: CellOutput): void => {
    if (!isAside) state.emit({ ...output, step }).catch(() => undefined);
  };
  let cell = await cells.wait(caller, cellId, signal, {
    justQueued: true,
    throughOutages: true,
    onOutput,
  });
  if (signal.aborted) {
    if ((signal.reason as BxError).code === 'handed_over') throw signal.reason;
    await cells.cancel(caller, cellId);
    cell = await cells.wait(caller, cellId, AbortSignal.timeout(CANCEL_WAIT_MS), {
      throughPeople: true,
    });
  } else if (!hasEnded(cell.status)) {
    const requestIds = cell.requests?.map(({ id }) => id);
    const awaited = requestIds?.at(-1) ?? cell.approvalId;
    await announce(`waiting ${awaited}`, { type: 'cell.waiting', step, cell });
    if (requestIds) await inputRequests.markAnnounced(state.sql, runId, requestIds);
    const isOwnWait = cell.status === 'in_doubt' || cell.status === 'waiting_input';
    throw new Paused(isOwnWait ? cell.status : 'waiting_approval');
  }
  await announce(`finished ${cellId}`, { type: 'cell.finished', step, cell });

  signal.throwIfAborted();
  // An error with a traceback came through the code, which could have raised any code it liked.
  if (cell.error && !cell.error.traceback && BEYOND_REPAIR.test(cell.error.code)) {
    throw new BxError(cell.error.code, cell.error.message);
  }
  return cell;
}
