import type { RunEvent } from '@bx/api';
import type { Operation } from '@bx/catalog';
import { BxError } from '@bx/errors';
import type { ModelClient, ModelReply, ModelRequest } from '@bx/model';
import type { Logger } from '@bx/platform';
import { adviceOn } from './advice.js';
import { type Answer, returnedAnswer, reviewAnswer, untracedWarning } from './answer-review.js';
import { type Acting, codeTool } from './code-tool.js';
import { compact } from './compaction/compact.js';
import { tokensOf } from './compaction/plan-summary.js';
import { type ReplyTurn, sinceGoal, toMessages } from './conversation.js';
import { interpretReply } from './reply/interpret-reply.js';
import { type ActionContext, runActions } from './run-actions.js';
import type { RunState } from './run-state.js';
import { TextRelay } from './text-relay.js';
import { estimateTokens, tokensToBudget, truncationWarning } from './token-use.js';

const MAX_REPROMPTS = 2;
const ROOM_AFTER_OVERFLOW = 0.75;
/** The model gave out, or a budget did. An answer that it gave before still stands. */
const NO_SECOND_ANSWER =
  /^(model_\w+|(step|token|repair|time)_limit|quota_exceeded|answer_invalid)$/;

export interface LoopContext extends ActionContext {
  model: ModelClient;
  system: string;
  operations: Operation[];
  log: Logger;
  /** Throws if the tree of subagents that this run is in has spent its tokens. */
  checkTree: () => Promise<void>;
}

export async function pursueGoal(context: LoopContext): Promise<Answer> {
  const { warnings } = context.state.progress;
  const warn = async (message: string | undefined): Promise<void> => {
    if (!message || warnings.includes(message)) return;
    warnings.push(message);
    await context.state.emit({ type: 'warning', message });
  };

  const answer = await loop(context).catch(async (error: unknown) => {
    if (!(error instanceof BxError && NO_SECOND_ANSWER.test(error.code))) throw error;
    const first = returnedAnswer(context);
    if (!first) throw error;
    await warn(`This answer was sent back for its figures, and no other came (${error.code}).`);
    return first;
  });
  await warn(untracedWarning(answer));
  return answer;
}

/** Plan, code, execute, observe, repair, answer. The last stored turn says what comes next. */
async function loop(context: LoopContext): Promise<Answer> {
  const { state } = context;
  for (;;) {
    const last = state.turns.at(-1);
    if (last?.kind !== 'reply') await think(context);
    else if (last.actions.length > 0) await act(context, last);
    else {
      const verdict = reviewAnswer(context, last.text);
      if ('answer' in verdict) return verdict;
      const step = state.progress.steps;
      await state.save(verdict, [{ type: 'answer.returned', step, reason: verdict.text }]);
    }
  }
}

async function think(context: LoopContext): Promise<void> {
  const { state } = context;
  const { progress } = state;
  context.signal.throwIfAborted();
  checkBudgets(context);
  await context.checkTree();
  await state.assertTokensLeft();
  const events: RunEvent[] = [];
  const reply = await askWithinContext(context, events);
  if (reply.ending === 'refused') {
    throw new BxError('model_refused', 'The model declined to work on this goal.');
  }

  const meaning = interpretReply(reply, actingOf(context), state.turns);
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

/** Compacts beforehand by an estimate, and again whenever the server says that it was too low. */
async function askWithinContext(context: LoopContext, events: RunEvent[]): Promise<ModelReply> {
  const { state, model, system } = context;
  const { contextTokens, maxOutputTokens, actions } = model.config;
  const tools = actions === 'tool' ? [codeTool(actingOf(context))] : undefined;
  const forReply = Math.min(maxOutputTokens, contextTokens / 2);
  const room = contextTokens - forReply - estimateTokens(JSON.stringify([system, tools]));
  if (room > 0 && tokensOf(state.turns) > room) await compact(context, room);

  for (;;) {
    try {
      return await ask(context, { system, messages: toMessages(state.turns), tools }, events);
    } catch (error) {
      const isTooLong = error instanceof BxError && error.code === 'model_context_exceeded';
      if (!isTooLong || !(await compact(context, tokensOf(state.turns) * ROOM_AFTER_OVERFLOW))) {
        throw error;
      }
    }
  }
}

async function ask(
  { state, model, log, signal }: LoopContext,
  request: ModelRequest,
  events: RunEvent[],
): Promise<ModelReply> {
  const { progress } = state;
  const detail = { model: model.config.model, step: progress.steps + 1 };

  await state.audit({ kind: 'model.request', detail, payload: request });
  const relay = new TextRelay(state, detail.step);
  const reply = await state
    .observe(detail.model, () => model.ask(request, relay, signal))
    .finally(() => relay.flush());
  const { inputTokens = 0, outputTokens = 0 } = reply;
  await state.audit({
    kind: 'model.reply',
    detail: { ...detail, inputTokens, outputTokens },
    payload: reply,
  });

  progress.steps++;
  progress.usage.inputTokens += inputTokens;
  progress.usage.outputTokens += outputTokens;
  await state.spendTokens(tokensToBudget(request, reply));

  const message = progress.warnings.length === 0 && truncationWarning(request, reply);
  if (message) {
    log.warn({ runId: state.run.id, model: detail.model }, message);
    progress.warnings.push(message);
    events.push({ type: 'warning', message });
  }
  return reply;
}

async function act(context: LoopContext, { actions }: ReplyTurn): Promise<void> {
  const { state, limits, operations } = context;
  const { texts, failure } = await runActions(context, actions);
  state.progress.failuresInARow = failure ? state.progress.failuresInARow + 1 : 0;
  state.progress.announced = [];
  const advice = adviceOn({ texts, failure }, state.turns, operations);
  const advised = texts.with(-1, [texts.at(-1), ...advice].join('\n'));
  await state.save({ kind: 'observations', texts: advised }, []);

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

function actingOf({ agent: { toolName, languages }, model }: LoopContext): Acting {
  return { toolName, languages, mode: model.config.actions };
}

function isFirstAction({ turns }: RunState): boolean {
  return !sinceGoal(turns).some((turn) => turn.kind === 'reply' && turn.actions.length > 0);
}
