import type { ModelMessage, ModelReply } from '@bx/model';

/** One piece of code that the model asked for, or the reason why it cannot run. */
export interface Action {
  /** Chosen with the reply, so that a resumed run finds the cell instead of running it again. */
  cellId: string;
  code: string;
  problem?: string;
  toolCall?: ModelReply['toolCalls'][number];
}

export interface ReplyTurn {
  kind: 'reply';
  text: string;
  reasoning?: ModelReply['reasoning'];
  actions: Action[];
}

/** A session's conversation, as stored. It is the same whichever provider is in use. */
export type Turn =
  | { kind: 'goal'; text: string }
  | ReplyTurn
  | { kind: 'observations'; texts: string[] }
  | { kind: 'correction'; text: string };

const INTERRUPTED = 'The run stopped before this code reported back.';

export function toMessages(turns: Turn[]): ModelMessage[] {
  const messages: ModelMessage[] = [];
  // Many chat templates refuse two user messages in a row.
  const addUserText = (text: string): void => {
    const last = messages.at(-1);
    if (last?.role === 'user' && typeof last.content === 'string') last.content += `\n\n${text}`;
    else messages.push({ role: 'user', content: text });
  };

  for (const [index, turn] of turns.entries()) {
    if (turn.kind === 'goal' || turn.kind === 'correction') addUserText(turn.text);
    if (turn.kind !== 'reply') continue;

    messages.push(assistantMessage(turn));
    const next = turns[index + 1];
    const observed = next?.kind === 'observations' ? next.texts : [];
    for (const [position, { toolCall }] of turn.actions.entries()) {
      const value = observed[position] ?? INTERRUPTED;
      if (!toolCall) {
        addUserText(value);
        continue;
      }
      const result = { toolCallId: toolCall.id, toolName: toolCall.name };
      const output = { type: 'text', value } as const;
      messages.push({ role: 'tool', content: [{ type: 'tool-result', ...result, output }] });
    }
  }
  return messages;
}

function assistantMessage({ text, reasoning = [], actions }: ReplyTurn): ModelMessage {
  const calls = actions.flatMap(({ toolCall }) => toolCall ?? []);
  if (calls.length === 0) return { role: 'assistant', content: text };
  return {
    role: 'assistant',
    content: [
      ...reasoning.map(({ text, metadata }) => ({
        type: 'reasoning' as const,
        text,
        providerOptions: metadata,
      })),
      ...(text ? [{ type: 'text' as const, text }] : []),
      ...calls.map(({ id, name, input, metadata }) => ({
        type: 'tool-call' as const,
        toolCallId: id,
        toolName: name,
        input,
        providerOptions: metadata,
      })),
    ],
  };
}
