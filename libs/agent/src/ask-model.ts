import { BxError } from '@bx/contract';
import type { Quotas } from '@bx/governance';
import type { Logger, Metrics } from '@bx/runtime';
import { ASK_TOOL } from './ask-tool.js';
import { type Acting, codeTool } from './code-tool.js';
import { compact } from './compaction/compact.js';
import { tokensOf } from './compaction/plan-summary.js';
import { toMessages } from './conversation.js';
import type { ModelClient } from './model/model-client.js';
import type { ModelReply, ModelRequest } from './model/model-exchange.js';
import { estimateTokens } from './model/token-estimate.js';
import { addUsage } from './model/usage.js';
import { systemOf } from './prompt/briefing.js';
import type { ActionContext } from './run-actions.js';
import { TextRelay } from './text-relay.js';
import { tokensToBudget, truncationWarning } from './token-use.js';
import { traceTurn } from './trace-turn.js';

const ROOM_AFTER_OVERFLOW = 0.75;

export interface AskContext extends ActionContext {
  /** The agent's model, then its fallbacks. One that gives out is dropped for the rest of the run. */
  models: ModelClient[];
  acting: Acting;
  quotas: Quotas;
  metrics: Metrics;
  log: Logger;
}

/** The next reply to the conversation, from the first model that is available. */
export async function askModel(context: AskContext): Promise<ModelReply> {
  const { models, state, log } = context;
  for (;;) {
    try {
      return await askWithinContext(context, models[0]!);
    } catch (error) {
      const next = models[1]?.config.model;
      if (!hasCode(error, 'model_unavailable') || !next) throw error;
      const from = models.shift()?.config.model;
      log.warn({ runId: state.run.id, model: from, next }, 'A run fell back on another model');
      await state.warn('model_fallback', `${next} took over from ${from}. ${error.message}`);
    }
  }
}

/** Compacts beforehand by an estimate, and again whenever the server says that it was too low. */
async function askWithinContext(context: AskContext, model: ModelClient): Promise<ModelReply> {
  const { state, acting } = context;
  const { contextTokens } = model.config;
  const system = systemOf(state.turns);
  const tools =
    acting.mode === 'tool' ? [codeTool(acting), ...(acting.mayAsk ? [ASK_TOOL] : [])] : undefined;
  const forReply = Math.min(model.outputTokens, contextTokens / 2);
  const room = contextTokens - forReply - estimateTokens(JSON.stringify([system, tools]));
  if (room > 0 && tokensOf(state.turns) > room) await compact(context, room);

  const shorten = (): Promise<boolean> =>
    compact(context, tokensOf(state.turns) * ROOM_AFTER_OVERFLOW);
  for (;;) {
    const messages = toMessages(state.turns);
    const request = { system, messages, tools, cacheKey: state.run.sessionId };
    const reply = await ask(context, model, request).catch(async (error: unknown) => {
      if (hasCode(error, 'model_context_exceeded') && (await shorten())) return undefined;
      throw error;
    });
    if (reply && !(reply.ending === 'out_of_context' && (await shorten()))) return reply;
  }
}

async function ask(
  { state, quotas, metrics, log, signal }: AskContext,
  model: ModelClient,
  request: ModelRequest,
): Promise<ModelReply> {
  const { progress } = state;
  const detail = { model: model.config.model, step: progress.steps + 1 };

  await state.audit({ kind: 'model.request', detail, payload: request });
  const relay = new TextRelay(state, detail.step);
  const reply = await traceTurn(metrics, detail.model, () =>
    model.ask(request, signal, relay),
  ).finally(() => relay.flush());
  await state.audit({ kind: 'model.reply', detail: { ...detail, ...reply.usage }, payload: reply });

  progress.steps++;
  progress.usage = addUsage(progress.usage, reply.usage);
  const tokens = tokensToBudget(request, reply);
  progress.budgetedTokens += tokens;
  await quotas.spendTokens(state.sql, tokens);

  const isKnown = progress.warningCodes?.includes('prompt_truncated');
  const warning = !isKnown && truncationWarning(request, reply);
  if (warning) {
    log.warn({ runId: state.run.id, model: detail.model }, warning);
    await state.warn('prompt_truncated', warning);
  }
  return reply;
}

function hasCode(error: unknown, code: string): error is BxError {
  return error instanceof BxError && error.code === code;
}
