import type { ModelConfig } from '@bx/config';
import type { JsonObject } from '@bx/json';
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
  /** The limit is bx's own choice, and the server has yet to accept it. */
  isLimitUntried: boolean;
  limitField: 'max_tokens' | 'max_completion_tokens';
  /** Which of the model's earlier turns carry reasoning. */
  reasoning: 'as_it_came' | 'on_every_turn' | 'on_none';
  marksCache: boolean;
}

export function usualDialect({ maxOutputTokens, contextTokens }: ModelConfig): Dialect {
  const share = Math.min(MOST_OUTPUT_TOKENS, Math.floor(contextTokens / 4));
  return {
    outputTokens: maxOutputTokens ?? Math.max(LEAST_OUTPUT_TOKENS, share),
    isLimitUntried: maxOutputTokens === undefined,
    limitField: 'max_tokens',
    reasoning: 'as_it_came',
    marksCache: true,
  };
}

/** The next form to try, if the refusal points to one. Each change is made once, so this ends. */
export function dialectAfter(
  dialect: Dialect,
  { kind, status, said }: Refusal,
  promptTokens: number,
): Dialect | undefined {
  const { outputTokens, isLimitUntried, limitField, reasoning, marksCache } = dialect;
  if (kind === 'invalid') {
    if (limitField === 'max_tokens' && refusesMaxTokens(said)) {
      return { ...dialect, limitField: 'max_completion_tokens' };
    }
    if (reasoning !== 'on_none' && /\breasoning(_content)?\b/.test(said)) {
      return { ...dialect, reasoning: reasoning === 'as_it_came' ? 'on_every_turn' : 'on_none' };
    }
    if (marksCache && /cach(e|ing)/i.test(said)) return { ...dialect, marksCache: false };
  }

  const isAboutBody = status === 400 || status === 422;
  // Many servers count the limit against their context, so a short prompt can be "too long".
  const mayBeTheLimit =
    kind === 'too_long' ? promptTokens < outputTokens : isAboutBody && /token/i.test(said);
  if (!isLimitUntried || !mayBeTheLimit || outputTokens <= LEAST_OUTPUT_TOKENS) return undefined;
  const half = Math.floor(outputTokens / 2);
  return { ...dialect, outputTokens: Math.max(LEAST_OUTPUT_TOKENS, half) };
}

function refusesMaxTokens(said: string): boolean {
  const isUnknown = said.includes('max_tokens') && /unsupported|not supported/i.test(said);
  return isUnknown || said.includes('max_completion_tokens');
}

/** Only the chat completions protocol has these fields, so no other is ever refused over them. */
export function inDialect(body: JsonObject, { limitField, reasoning }: Dialect): JsonObject {
  const { max_tokens: limit, ...rest } = body;
  const edited = limit === undefined ? rest : { ...rest, [limitField]: limit };
  if (reasoning === 'as_it_came' || !Array.isArray(body.messages)) return edited;

  const messages = (body.messages as JsonObject[]).map((message) => {
    if (message.role !== 'assistant') return message;
    const { reasoning_content: thought = '', reasoning: _renamed, ...bare } = message;
    return reasoning === 'on_none' ? bare : { ...message, reasoning_content: thought };
  });
  return { ...edited, messages };
}
