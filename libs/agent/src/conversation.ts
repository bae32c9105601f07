import type { Language } from '@bx/config';
import type { ModelMessage, Origin, ReplyPart } from './model/model-exchange.js';

/** One piece of code that the model asked for, or the reason why it cannot run. */
export interface Action {
  /** Chosen with the reply, so that a resumed run finds the cell instead of running it again. */
  cellId: string;
  code: string;
  /** Absent if the model named one that does not exist, which `problem` then says. */
  language?: Language;
  problem?: string;
  /** For a script's cell whose writes are never sent. */
  dryRun?: boolean;
  toolCall?: { id: string; name: string };
}

export interface ReplyTurn {
  kind: 'reply';
  text: string;
  actions: Action[];
  /** As it goes back to the model. */
  content: ReplyPart[];
  /** Absent if no model wrote it. */
  origin?: Origin;
}

/** What came of one action. The model reads `text`, and bx reads only the rest. */
export interface Observation {
  text: string;
  /** The parts of the text that the cell produced, and so that a figure may come from. */
  evidence: string[];
  /** The part of the text that lists the writes that were sent. */
  writes?: string;
  error?: { code: string; message: string };
}

export interface CorrectionTurn {
  kind: 'correction';
  text: string;
  /** Set when the turn before was an answer that is being sent back. */
  about?: 'schema' | 'figures';
}

/** The date and the prompt as they now stand. A session's first one fixes its system prompt. */
export interface BriefingTurn {
  kind: 'briefing';
  /** What is new since the one before. */
  text: string;
  today: string;
  /** Absent if it has not changed. */
  prompt?: string[];
}

/** From here on, the model sees this text in place of the turns before `keptFrom`. */
export interface SummaryTurn {
  kind: 'summary';
  text: string;
  keptFrom: number;
}

/** A session's conversation. It only grows, so each request begins with the one before it. */
export type Turn =
  | { kind: 'goal'; text: string }
  | { kind: 'files'; text: string; fileIds: string[]; cellId: string }
  | { kind: 'fields'; text: string }
  | BriefingTurn
  | ReplyTurn
  | { kind: 'results'; observations: Observation[] }
  | CorrectionTurn
  | SummaryTurn;

const INTERRUPTED = 'The run stopped before this code reported back.';

export function sinceGoal(turns: Turn[]): Turn[] {
  return turns.slice(turns.findLastIndex(({ kind }) => kind === 'goal'));
}

/** Each action of the reply at `index`, with what came of it if the run got that far. */
export function stepsAt(turns: Turn[], index: number): { action: Action; seen?: Observation }[] {
  const [reply, next] = [turns[index], turns[index + 1]];
  const observations = next?.kind === 'results' ? next.observations : [];
  const actions = reply?.kind === 'reply' ? reply.actions : [];
  return actions.map((action, place) => ({ action, seen: observations[place] }));
}

export function toMessages(all: Turn[]): ModelMessage[] {
  const summary = all.findLast((turn) => turn.kind === 'summary');
  const turns = all.slice(summary?.keptFrom).filter(({ kind }) => kind !== 'summary');
  const messages: ModelMessage[] = [];
  // Many chat templates refuse two user messages in a row.
  const addUserText = (text: string): void => {
    const last = messages.at(-1);
    if (last?.role === 'user') last.content += `\n\n${text}`;
    else messages.push({ role: 'user', content: text });
  };

  if (summary) addUserText(summary.text);
  for (const [index, turn] of turns.entries()) {
    if (turn.kind === 'reply') {
      messages.push({ role: 'assistant', content: turn.content, origin: turn.origin });
    } else if (turn.kind !== 'results') addUserText(turn.text);

    for (const { action, seen } of stepsAt(turns, index)) {
      const value = seen?.text ?? INTERRUPTED;
      if (!action.toolCall) {
        addUserText(value);
        continue;
      }
      const { id: toolCallId, name: toolName } = action.toolCall;
      const output = { type: 'text', value } as const;
      messages.push({
        role: 'tool',
        content: [{ type: 'tool-result', toolCallId, toolName, output }],
      });
    }
  }
  return messages;
}
