// Chat servers name a reply's reasoning in two ways, and each refuses the other's name. The SDK
// reads both but writes only `reasoning_content`, so bx notes the name and gives it back the same.

import type { AssistantModelMessage, ProviderMetadata } from 'ai';
import type { ReplyPart } from './model-exchange.js';

interface ChatChunk {
  choices?: { delta?: { reasoning?: unknown; reasoning_content?: unknown } }[];
}

/** What to keep with the reasoning that this chunk of a stream begins. */
export function fieldOf(chunk: unknown): ProviderMetadata | undefined {
  const delta = (chunk as ChatChunk | null)?.choices?.[0]?.delta;
  return delta?.reasoning && !delta.reasoning_content
    ? { chat: { field: 'reasoning' } }
    : undefined;
}

export function underItsOwnField(content: ReplyPart[]): AssistantModelMessage {
  const isRenamed = (part: ReplyPart): boolean => !!part.providerOptions?.chat;
  const reasoning = content.map((part) => (isRenamed(part) && 'text' in part ? part.text : ''));
  if (!content.some(isRenamed)) return { role: 'assistant', content };
  return {
    role: 'assistant',
    content: content.filter((part) => !isRenamed(part)),
    providerOptions: { openaiCompatible: { reasoning: reasoning.join('') } },
  };
}
