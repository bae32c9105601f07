import type { ModelMessage, ModelReply, ModelRequest } from './model/model-exchange.js';
import { estimateTokens } from './model/token-estimate.js';

const USUAL_CHARS_PER_TOKEN = 4;
/** No tokenizer packs ordinary text tighter than this. */
const MOST_CHARS_PER_TOKEN = 8;

/** Tokens to charge to the run's budget. It holds even where a server reports no usage. */
export function tokensToBudget(request: ModelRequest, { usage, content }: ModelReply): number {
  const estimate = (value: unknown): number => Math.ceil(charsOf(value) / USUAL_CHARS_PER_TOKEN);
  return (usage.inputTokens || estimate(request)) + (usage.outputTokens || estimate(content));
}

export function tokensInMessages(messages: ModelMessage[]): number {
  return estimateTokens(withoutSignatures(messages));
}

/** Ollama drops part of a prompt that is over its context size, and still answers 200. */
export function truncationWarning(request: ModelRequest, reply: ModelReply): string | undefined {
  const { inputTokens } = reply.usage;
  // Many servers leave earlier reasoning out, and rightly do not count it.
  const said = request.messages.flatMap(({ content }): unknown =>
    typeof content === 'string' ? content : content.filter(({ type }) => type !== 'reasoning'),
  );
  const chars = charsOf([request.system, said]);
  if (!inputTokens || inputTokens >= chars / MOST_CHARS_PER_TOKEN) return undefined;
  return `The model server counted ${inputTokens} tokens in a prompt of about ${Math.round(chars / USUAL_CHARS_PER_TOKEN)}, so it probably truncated it. Raise the server's context size.`;
}

/** A run of one character, as in a padded table, takes few tokens however long it is. */
function charsOf(value: unknown): number {
  return withoutSignatures(value).replace(/([ \-=_.*─])\1{3,}/g, '$1$1$1').length;
}

function withoutSignatures(value: unknown): string {
  return JSON.stringify(value, (key, member: unknown) =>
    key === 'providerOptions' || key === 'origin' ? undefined : member,
  );
}
