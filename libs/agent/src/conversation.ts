import type { Language } from '@bx/config';
import type { ModelMessage, ModelReply } from '@bx/model';
import { withNextStep } from './next-step.js';

/** One piece of code that the model asked for, or the reason why it cannot run. */
export interface Action {
  /** Chosen with the reply, so that a resumed run finds the cell instead of running it again. */
  cellId: string;
  code: string;
  /** Python, in turns stored before there was a choice. */
  language?: Language;
  problem?: string;
  toolCall?: ModelReply['toolCalls'][number];
}

export interface ReplyTurn {
  kind: 'reply';
  text: string;
  reasoning?: ModelReply['reasoning'];
  actions: Action[];
}

export interface CorrectionTurn {
  kind: 'correction';
  text: string;
  /** Set when the turn before was an answer that is being sent back. */
  about?: 'schema' | 'figures';
}

/** From here on, the model sees this text in place of the turns before `keptFrom`. */
export interface SummaryTurn {
  kind: 'summary';
  text: string;
  keptFrom: number;
}

/** A session's conversation, as stored. It is the same whichever provider is in use. */
export type Turn =
  | { kind: 'goal'; text: string }
  | { kind: 'files'; text: string; fileIds: string[]; cellId: string }
  | { kind: 'fields'; text: string }
  | ReplyTurn
  | { kind: 'observations'; texts: string[] }
  | CorrectionTurn
  | SummaryTurn;

const INTERRUPTED = 'The run stopped before this code reported back.';

export function sinceGoal(turns: Turn[]): Turn[] {
  return turns.slice(turns.findLastIndex(({ kind }) => kind === 'goal'));
}

export function toMessages(all: Turn[]): ModelMessage[] {
  const summary = all.findLast((turn) => turn.kind === 'summary');
  const turns = all.slice(summary?.keptFrom).filter(({ kind }) => kind !== 'summary');
  const messages: ModelMessage[] = [];
  // Many chat templates refuse two user messages in a row.
  const addUserText = (text: string): void => {
    const last = messages.at(-1);
    if (last?.role === 'user' && typeof last.content === 'string') last.content += `\n\n${text}`;
    else messages.push({ role: 'user', content: text });
  };

  if (summary) addUserText(summary.text);
  for (const [index, turn] of turns.entries()) {
    if (turn.kind === 'observations') continue;
    if (turn.kind !== 'reply') {
      addUserText(turn.text);
      continue;
    }

    messages.push(assistantMessage(turn));
    const next = turns[index + 1];
    const observed = next?.kind === 'observations' ? next.texts : [];
    for (const [position, { toolCall }] of turn.actions.entries()) {
      const value = observed[position] ?? INTERRUPTED;
      if (!toolCall) {
        const isLast = position === turn.actions.length - 1;
        addUserText(isLast ? withNextStep(value, goalOf(turn, all)) : value);
        continue;
      }
      const result = { toolCallId: toolCall.id, toolName: toolCall.name };
      const output = { type: 'text', value } as const;
      messages.push({ role: 'tool', content: [{ type: 'tool-result', ...result, output }] });
    }
  }
  return messages;
}

function goalOf(reply: ReplyTurn, turns: Turn[]): string {
  return turns.slice(0, turns.indexOf(reply)).findLast((turn) => turn.kind === 'goal')?.text ?? '';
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
