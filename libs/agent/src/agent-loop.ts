import type { RunEvent } from '@bx/api';
import type { Limits } from '@bx/config';
import { BxError } from '@bx/errors';
import type { ModelClient, ModelReply } from '@bx/model';
import type { Logger } from '@bx/platform';
import type { CellService } from '@bx/sessions';
import { type ReplyTurn, toMessages } from './conversation.js';
import { CODE_TOOL } from './prompt.js';
import { interpretReply } from './reply/interpret-reply.js';
import { runActions } from './run-actions.js';
import type { RunState } from './run-state.js';
import { TextRelay } from './text-relay.js';
import { tokensToBudget, truncationWarning } from './token-use.js';

const MAX_REPROMPTS = 2;

export interface LoopContext {
  state: RunState;
  model: ModelClient;
  system: string;
  limits: Limits;
  cells: CellService;
  log: Logger;
  signal: AbortSignal;
}

/** Plan, code, execute, observe, repair, answer. The last stored turn says what comes next. */
export async function pursueGoal(context: LoopContext): Promise<string> {
  const { state } = context;
  for (;;) {
    const last = state.turns.at(-1);
    if (last?.kind !== 'reply') await think(context);
    else if (last.actions.length > 0) await act(context, last);
    else return last.text;
  }
}

async function think(context: LoopContext): Promise<void> {
  const { state, model } = context;
  const { progress } = state;
  context.signal.throwIfAborted();
  checkBudgets(context);
  const events: RunEvent[] = [];
  const reply = await ask(context, events);
  if (reply.ending === 'refused') {
    throw new BxError('model_refused', 'The model declined to work on this goal.');
  }

  const meaning = interpretReply(reply, model.config.actions, state.turns);
  if (meaning.kind === 'unusable') {
    if (++progress.unusableRepliesInARow > MAX_REPROMPTS) {
      const message = `${MAX_REPROMPTS + 1} replies in a row could not be used. The last ${meaning.problem}.`;
      throw new BxError('model_reply_unusable', message);
    }
    return state.save({ kind: 'correction', text: meaning.correction }, events);
  }

  progress.unusableRepliesInARow = 0;
  if (
    meaning.kind === 'act' &&
    meaning.lead &&
    progress.plan === undefined &&
    isFirstAction(state)
  ) {
    progress.plan = meaning.lead;
    events.push({ type: 'plan', plan: meaning.lead });
  }
  await state.save(meaning.turn, events);
}

async function ask(
  { state, model, system, log, signal }: LoopContext,
  events: RunEvent[],
): Promise<ModelReply> {
  const { progress } = state;
  const tools = model.config.actions === 'tool' ? [CODE_TOOL] : undefined;
  const request = { system, messages: toMessages(state.turns), tools };
  const detail = { model: model.config.model, step: progress.steps + 1 };

  await state.audit({ kind: 'model.request', detail, payload: request });
  const relay = new TextRelay(state, detail.step);
  const reply = await model.ask(request, relay, signal).finally(() => relay.flush());
  const { inputTokens = 0, outputTokens = 0 } = reply;
  await state.audit({
    kind: 'model.reply',
    detail: { ...detail, inputTokens, outputTokens },
    payload: reply,
  });

  progress.steps++;
  progress.usage.inputTokens += inputTokens;
  progress.usage.outputTokens += outputTokens;
  progress.budgetedTokens += tokensToBudget(request, reply);

  const message = progress.warnings.length === 0 && truncationWarning(request, reply);
  if (message) {
    log.warn({ runId: state.run.id, model: detail.model }, message);
    progress.warnings.push(message);
    events.push({ type: 'warning', message });
  }
  return reply;
}

async function act(context: LoopContext, { actions }: ReplyTurn): Promise<void> {
  const { state, limits } = context;
  const { texts, failure } = await runActions(context, actions);
  state.progress.failuresInARow = failure ? state.progress.failuresInARow + 1 : 0;
  state.progress.announced = [];
  await state.save(
    { kind: 'observations', texts: failure ? texts : withRepeatNoted(state, texts) },
    [],
  );

  if (failure && state.progress.failuresInARow > limits.maxRepairs) {
    const message = `The code still failed after ${limits.maxRepairs} repairs in a row. Last error: ${failure}`;
    throw new BxError('repair_limit', message);
  }
}

function checkBudgets({ state: { progress }, limits }: LoopContext): void {
  if (progress.steps >= limits.maxSteps) {
    throw new BxError(
      'step_limit',
      `The run used its ${limits.maxSteps} model turns without an answer.`,
    );
  }
  if (progress.budgetedTokens >= limits.maxTokens) {
    throw new BxError(
      'token_limit',
      `The run used its ${limits.maxTokens} tokens without an answer.`,
    );
  }
}

function isFirstAction({ turns }: RunState): boolean {
  const sinceGoal = turns.slice(turns.findLastIndex(({ kind }) => kind === 'goal'));
  return !sinceGoal.some(({ kind }) => kind === 'reply');
}

/** Small models keep running code that has already given them the result. */
function withRepeatNoted({ turns }: RunState, texts: string[]): string[] {
  const before = turns.at(-2);
  const isRepeat = before?.kind === 'observations' && before.texts.join() === texts.join();
  const note =
    'That is the same output as before. If it settles the goal, answer now, without code.';
  return isRepeat ? texts.with(-1, `${texts.at(-1)}\n${note}`) : texts;
}
