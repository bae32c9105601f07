import { BxError, type RunEvent } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { type Answer, returnedAnswer, reviewAnswer, untracedWarning } from './answer-review.js';
import { type AskContext, askModel } from './ask-model.js';
import type { Coach } from './coach.js';
import { type ReplyTurn, sinceGoal } from './conversation.js';
import { whereToFind } from './observing/catalog-hints.js';
import { nextBriefing } from './prompt/briefing.js';
import { interpretReply } from './reply/interpret-reply.js';
import { runActions } from './run-actions.js';
import type { RunState } from './run-state.js';

const MAX_REPROMPTS = 2;
/** The model gave out, or a budget did. An answer that it gave before still stands. */
const NO_SECOND_ANSWER =
  /^(model_\w+|(step|token|repair|time)_limit|quota_exceeded|answer_invalid)$/;

export interface LoopContext extends AskContext {
  /** The system prompt as it would be for a new session. */
  prompt: string[];
  operations: Operation[];
  coach?: Coach;
  /** Throws if the tree of subagents that this run is in has spent its tokens. */
  checkTree: () => Promise<void>;
}

export async function pursueGoal(context: LoopContext): Promise<Answer> {
  const { state } = context;
  const answer = await loop(context).catch(async (error: unknown) => {
    if (!(error instanceof BxError && NO_SECOND_ANSWER.test(error.code))) throw error;
    const first = returnedAnswer(context);
    if (!first) throw error;
    const message = `This answer was sent back for its figures, and no other came (${error.code}).`;
    await state.warn('no_second_answer', message);
    return first;
  });
  const untraced = untracedWarning(answer);
  if (untraced) await state.warn('untraced_figures', untraced);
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
      const { about: code, text: reason } = verdict;
      await state.save(verdict, [
        { type: 'answer.returned', step: state.progress.steps, code, reason },
      ]);
    }
  }
}

async function think(context: LoopContext): Promise<void> {
  const { state } = context;
  const { progress } = state;
  context.signal.throwIfAborted();
  checkBudgets(context);
  await context.checkTree();
  await context.quotas.assertTokensLeft(state.sql);
  const briefing = nextBriefing(state.turns, context.prompt);
  if (briefing) await state.save(briefing, []);
  const reply = await askModel(context);
  if (reply.ending === 'refused') {
    throw new BxError('model_refused', 'The model declined to work on this goal.');
  }

  const meaning = interpretReply(reply, context.acting, state.turns);
  if (meaning.kind === 'unusable') {
    if (++progress.unusableRepliesInARow > MAX_REPROMPTS) {
      const message = `${MAX_REPROMPTS + 1} replies in a row could not be used. The last ${meaning.problem}.`;
      throw new BxError('model_reply_unusable', message);
    }
    return state.save({ kind: 'correction', text: meaning.correction }, []);
  }

  progress.unusableRepliesInARow = 0;
  const events: RunEvent[] = [];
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

async function act(context: LoopContext, { actions }: ReplyTurn): Promise<void> {
  const { state, limits, operations, coach } = context;
  const observations = await runActions(context, actions, (failed) => {
    const repair = coach?.repairFor(failed);
    return repair ? [repair] : whereToFind(failed, operations);
  });
  const failure = observations.find(({ error }) => error)?.error?.message;
  state.progress.failuresInARow = failure ? state.progress.failuresInARow + 1 : 0;
  state.progress.announced = [];
  const last = observations.at(-1)!;
  last.text = [last.text, ...(coach?.nextStep(observations, state.turns) ?? [])].join('\n\n');
  await state.save({ kind: 'results', observations }, []);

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
  return !sinceGoal(turns).some((turn) => turn.kind === 'reply' && turn.actions.length > 0);
}
