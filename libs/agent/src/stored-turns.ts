import type { Cell } from '@bx/contract';
import {
  type Action,
  type Observation,
  type ReplyTurn,
  stepsAt,
  type Turn,
} from './conversation.js';
import type { ReplyPart } from './model/model-exchange.js';
import { observe } from './observing/observation.js';

const FORMAT = 2;

type Metadata = ReplyPart['providerOptions'];

/** Format 1 has no `format`. It differs in these two kinds of turn. */
type FirstFormatTurn = FirstFormatReply | { kind: 'observations'; texts: string[] };

interface FirstFormatReply {
  kind: 'reply';
  text: string;
  reasoning?: { text: string; metadata?: Metadata }[];
  actions: (Action & { toolCall?: { input: unknown; metadata?: Metadata } })[];
}

export type StoredTurn = (Turn | FirstFormatTurn) & { format?: number };

export function toStored(turn: Turn): StoredTurn {
  return { ...turn, format: FORMAT };
}

/** Format 1 kept only what the model was told of a cell, so the rest is read from the cell. */
export async function fromStored(
  stored: StoredTurn[],
  findCell: (id: string) => Promise<Cell | undefined>,
): Promise<Turn[]> {
  const turns: Turn[] = [];
  for (const { format, ...turn } of stored) {
    if (turn.kind === 'observations') {
      const steps = stepsAt(turns, turns.length - 1);
      const observations: Observation[] = [];
      for (const [place, text] of turn.texts.entries()) {
        const cell = steps[place] && (await findCell(steps[place].action.cellId));
        observations.push({
          evidence: [],
          ...(cell && observe(cell, 2 * text.length + 500)),
          text,
        });
      }
      turns.push({ kind: 'results', observations });
    } else if (turn.kind === 'reply' && format !== FORMAT) {
      turns.push(withContent(turn as FirstFormatReply));
    } else turns.push(turn as Turn);
  }
  return turns;
}

function withContent({ text, reasoning = [], actions }: FirstFormatReply): ReplyTurn {
  const calls = actions.flatMap(({ toolCall }) => toolCall ?? []);
  const content = [
    ...reasoning.map(({ text, metadata }): ReplyPart => {
      return { type: 'reasoning', text, providerOptions: metadata };
    }),
    ...(text ? [{ type: 'text', text } as const] : []),
    ...calls.map(({ id: toolCallId, name: toolName, input, metadata }): ReplyPart => {
      return { type: 'tool-call', toolCallId, toolName, input, providerOptions: metadata };
    }),
  ];
  return { kind: 'reply', text, actions, content };
}
