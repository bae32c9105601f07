import { createHash, hash } from 'node:crypto';
import type { ModelMessage as SdkMessage } from 'ai';
import type { ModelRequest, Origin, ReplyPart } from './model-exchange.js';
import { underItsOwnField } from './reasoning-field.js';

/** Mistral takes ids of this length and no other. */
const CALL_ID_CHARS = 9;

export interface History {
  messages: SdkMessage[];
  /** That of the reply to these messages. */
  origin: Origin;
}

/**
 * The conversation as this model accepts it. Its own replies go back as they came. One that it
 * would refuse, as another's or as bound to a prefix that has changed, keeps only words and calls.
 */
export function historyFor(
  { system, tools, messages }: ModelRequest,
  model: string,
  bindsReasoning = false,
): History {
  const prefix = createHash('sha256').update(JSON.stringify([system, tools]));
  let callId = (id: string): string => id;

  const sent = messages.map((message, place): SdkMessage => {
    let shown: SdkMessage = message;
    if (message.role === 'assistant') {
      const { content, origin } = message;
      const isOwn = (origin?.model ?? model) === model;
      const isIntact = !bindsReasoning || origin?.prefix === prefix.copy().digest('hex');
      // Another server's ids may repeat from turn to turn, or hold characters that this one refuses.
      const isUsable = (id: string): boolean => (origin ? isOwn : /^[\w-]+$/.test(id));
      callId = (id) =>
        isUsable(id) ? id : hash('sha256', `${place} ${id}`).slice(0, CALL_ID_CHARS);
      const keepsIds = content.every(
        (part) => !('toolCallId' in part) || isUsable(part.toolCallId),
      );
      shown = underItsOwnField(
        isOwn && isIntact && keepsIds ? content : wordsAndCalls(content, callId),
      );
    } else if (message.role === 'tool') {
      const content = message.content.map((part) =>
        'toolCallId' in part ? { ...part, toolCallId: callId(part.toolCallId) } : part,
      );
      shown = { role: 'tool', content };
    }
    prefix.update(JSON.stringify(shown));
    return shown;
  });
  return { messages: sent, origin: { model, prefix: prefix.digest('hex') } };
}

function wordsAndCalls(content: ReplyPart[], callId: (id: string) => string): ReplyPart[] {
  return content.flatMap(({ providerOptions, ...part }): ReplyPart[] => {
    if (part.type === 'tool-call') return [{ ...part, toolCallId: callId(part.toolCallId) }];
    return part.type === 'text' && part.text.trim() ? [part] : [];
  });
}
