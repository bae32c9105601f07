import type { ModelReply, ModelRequest } from '@bx/model';

const USUAL_CHARS_PER_TOKEN = 4;
/** No tokenizer packs ordinary text tighter than this. */
const MOST_CHARS_PER_TOKEN = 8;

/** Tokens to charge to the run's budget. It holds even where a server reports no usage. */
export function tokensToBudget(request: ModelRequest, reply: ModelReply): number {
  const estimate = (value: unknown): number => Math.ceil(charsOf(value) / USUAL_CHARS_PER_TOKEN);
  return (reply.inputTokens || estimate(request)) + (reply.outputTokens || estimate(reply));
}

/** Errs on the high side: digits and letters outside ASCII take more tokens than English does. */
export function estimateTokens(text: string): number {
  const digits = text.length - text.replace(/\d/g, '').length;
  const foreign = text.length - text.replace(/\P{ASCII}/gu, '').length;
  return Math.ceil(foreign + digits / 1.5 + (text.length - foreign - digits) / 3.5);
}

/** Ollama drops part of a prompt that is over its context size, and still answers 200. */
export function truncationWarning(request: ModelRequest, reply: ModelReply): string | undefined {
  const chars = charsOf([request.system, request.messages]);
  if (!reply.inputTokens || reply.inputTokens >= chars / MOST_CHARS_PER_TOKEN) return undefined;
  return `The model server counted ${reply.inputTokens} tokens in a prompt of about ${Math.round(chars / USUAL_CHARS_PER_TOKEN)}, so it probably truncated it. Raise the server's context size.`;
}

/** A run of one character, as in a padded table, takes few tokens however long it is. */
function charsOf(value: unknown): number {
  return JSON.stringify(value).replace(/([ \-=_.*─])\1{3,}/g, '$1$1$1').length;
}
