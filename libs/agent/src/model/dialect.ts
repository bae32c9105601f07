import type { ModelConfig } from '@bx/config';
import type { JsonObject } from '@bx/contract';
import type { Refusal } from './refusal.js';

/** Reasoning counts as output, and a few thousand tokens are often spent before any code. */
const MOST_OUTPUT_TOKENS = 32_000;
const LEAST_OUTPUT_TOKENS = 4096;

/**
 * What servers of one protocol disagree on. No address or model name tells them apart behind a
 * gateway, so bx starts from the usual form and learns the rest from refusals.
 */
export interface Dialect {
  outputTokens: number;
  /** Unless it is configured, it is bx's own choice, which the server may have accepted before. */
  limit: 'configured' | 'untried' | 'tried';
  limitField: 'max_tokens' | 'max_completion_tokens';
  /** Which of the model's earlier turns carry reasoning. */
  reasoning: 'as_it_came' | 'on_every_turn' | 'on_none';
  marksCache: boolean;
  /** The model must be seen to speak between a tool's result and the user's next words. */
  repliesToTools: boolean;
}

export function usualDialect({ maxOutputTokens, contextTokens }: ModelConfig): Dialect {
  const share = Math.min(MOST_OUTPUT_TOKENS, Math.floor(contextTokens / 4));
  return {
    outputTokens: maxOutputTokens ?? Math.max(LEAST_OUTPUT_TOKENS, share),
    limit: maxOutputTokens ? 'configured' : 'untried',
    limitField: 'max_tokens',
    reasoning: 'as_it_came',
    marksCache: true,
    repliesToTools: false,
  };
}

/** The next form to try, if the refusal points to one. Each change is made once, so this ends. */
export function dialectAfter(
  dialect: Dialect,
  refusal: Refusal,
  promptTokens: number,
): Dialect | undefined {
  const { outputTokens, limitField, reasoning, marksCache, repliesToTools } = dialect;
  const { kind, said } = refusal;
  if (kind === 'invalid') {
    if (limitField === 'max_tokens' && refusesMaxTokens(said)) {
      return { ...dialect, limitField: 'max_completion_tokens' };
    }
    if (reasoning !== 'on_none' && /\breasoning(_content)?\b/.test(said)) {
      return { ...dialect, reasoning: reasoning === 'as_it_came' ? 'on_every_turn' : 'on_none' };
    }
    if (marksCache && /cach(e|ing)/i.test(said)) return { ...dialect, marksCache: false };
    if (!repliesToTools && /\buser\b.*after.*\btool\b/i.test(said)) {
      return { ...dialect, repliesToTools: true };
    }
  }
  if (!mayBeAboutLimit(dialect, refusal, promptTokens)) return undefined;
  const half = Math.floor(outputTokens / 2);
  return { ...dialect, outputTokens: Math.max(LEAST_OUTPUT_TOKENS, half) };
}

/** The form to start from next time. A limit that one long prompt forced down is not kept. */
export function dialectToKeep(before: Dialect, accepted: Dialect, promptTokens: number): Dialect {
  const { outputTokens } = promptTokens < accepted.outputTokens ? accepted : before;
  return {
    ...accepted,
    outputTokens,
    limit: before.limit === 'configured' ? 'configured' : 'tried',
  };
}

function mayBeAboutLimit(
  { outputTokens, limit }: Dialect,
  { kind, status, said }: Refusal,
  promptTokens: number,
): boolean {
  if (limit === 'configured' || outputTokens <= LEAST_OUTPUT_TOKENS) return false;
  // Many servers count the limit against their context. A long prompt is better compacted.
  if (kind === 'too_long' && promptTokens >= MOST_OUTPUT_TOKENS) return false;
  if (kind !== 'passing' && new RegExp(`\\b${outputTokens}\\b`).test(said)) return true;
  const isAboutTokens = (status === 400 || status === 422) && /token/i.test(said);
  return limit === 'untried' && (kind === 'too_long' || isAboutTokens);
}

function refusesMaxTokens(said: string): boolean {
  const isUnknown = said.includes('max_tokens') && /unsupported|not supported/i.test(said);
  return isUnknown || said.includes('max_completion_tokens');
}

/** Only the chat completions protocol has these fields, so no other is ever refused over them. */
export function inDialect(body: JsonObject, dialect: Dialect): JsonObject {
  const { limitField, reasoning, repliesToTools } = dialect;
  const { max_tokens: limit, ...rest } = body;
  const edited = limit === undefined ? rest : { ...rest, [limitField]: limit };
  if (!Array.isArray(body.messages)) return edited;

  const spaced = (body.messages as JsonObject[]).flatMap((message, place, all) =>
    repliesToTools && message.role === 'user' && all[place - 1]?.role === 'tool'
      ? [{ role: 'assistant', content: 'I have the result.' }, message]
      : [message],
  );
  const messages = spaced.map((message: JsonObject) => {
    if (message.role !== 'assistant' || reasoning === 'as_it_came') return message;
    const { reasoning_content: thought = '', reasoning: _renamed, ...bare } = message;
    return reasoning === 'on_none' ? bare : { ...message, reasoning_content: thought };
  });
  return { ...edited, messages };
}
