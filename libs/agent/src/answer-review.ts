import type { AgentConfig } from '@bx/config';
import { BxError, type Figure } from '@bx/contract';
import { AnswerSchema, type Source, traceFigures } from '@bx/sessions';
import { type CorrectionTurn, sinceGoal, stepsAt } from './conversation.js';
import type { RunState } from './run-state.js';

const MAX_NAMED_FIGURES = 10;

export interface Answer {
  answer: string;
  output?: unknown;
  figures: Figure[];
}

interface Context {
  state: RunState;
  agent: AgentConfig;
}

/** The goal as the model is given it. */
export function goalText({ goal, terms: { answerSchema } }: RunState['run']): string {
  if (!answerSchema) return goal;
  return `${goal}\n\nYour final reply must be only JSON that fits this JSON Schema:\n${JSON.stringify(answerSchema)}`;
}

/** Accepts a reply as the answer, or says what to tell the model instead. */
export function reviewAnswer(context: Context, reply: string): Answer | Required<CorrectionTurn> {
  const { state, agent } = context;
  const timesReturned = (about: CorrectionTurn['about']): number =>
    sinceGoal(state.turns).filter((turn) => turn.kind === 'correction' && turn.about === about)
      .length;

  const read = readAnswer(context, reply);
  if ('problem' in read) {
    const problem = `does not fit the schema: ${read.problem}.`;
    if (timesReturned('schema') >= agent.limits.maxRepairs) {
      throw new BxError('answer_invalid', `The model's last answer ${problem}`);
    }
    const text = `Your answer ${problem} Reply with only the corrected JSON.`;
    return { kind: 'correction', about: 'schema', text };
  }

  const untraced = nameUntraced(read.figures);
  if (!untraced || timesReturned('figures') > 0) return read;
  const text = `These figures in your answer are in no output of your code, nor in the goal: ${untraced}. Copy each figure exactly as it was printed. Compute and print any other with code, or leave it out. Then give the whole answer again.`;
  return { kind: 'correction', about: 'figures', text };
}

/** The answer that was sent back for its figures. Flagged, it is worth more than no answer. */
export function returnedAnswer(context: Context): Answer | undefined {
  const turns = sinceGoal(context.state.turns);
  const index = turns.findIndex((turn) => turn.kind === 'correction' && turn.about === 'figures');
  const reply = turns[index - 1];
  const read = reply?.kind === 'reply' ? readAnswer(context, reply.text) : undefined;
  return read && 'answer' in read ? read : undefined;
}

export function untracedWarning({ figures }: Answer): string | undefined {
  const untraced = nameUntraced(figures);
  return untraced && `These figures are in no cell's output, nor in the goal: ${untraced}.`;
}

function readAnswer(context: Context, reply: string): Answer | { problem: string } {
  const { answerSchema } = context.state.run.terms;
  const fit = answerSchema && new AnswerSchema(answerSchema).fit(reply);
  if (fit && 'problem' in fit) return fit;

  const answer = fit ? JSON.stringify(fit.value, null, 2) : reply;
  const figures = context.agent.traceFigures ? traceFigures(answer, sourcesOf(context)) : [];
  return { answer, output: fit?.value, figures };
}

/** Only what the model was shown: a megabyte of output would hold almost any number by chance. */
function sourcesOf({ state: { turns, run }, agent }: Context): Source[] {
  const outputs = turns.flatMap((turn, index): Source[] => {
    if (turn.kind === 'files') return [{ source: 'cell', cellId: turn.cellId, text: turn.text }];
    return stepsAt(turns, index).flatMap(({ action: { cellId }, seen }) =>
      seen ? { source: 'cell', cellId, text: seen.evidence.join('\n') } : [],
    );
  });
  const goals = turns.flatMap((turn) => (turn.kind === 'goal' ? turn.text : []));
  const instructions = [agent.systemPrompt, agent.instructions, run.createdAt.getUTCFullYear()];
  return [
    ...outputs.toReversed(),
    { source: 'goal', text: goals.join('\n') },
    { source: 'instructions', text: instructions.join('\n') },
  ];
}

function nameUntraced(figures: Figure[]): string | undefined {
  const texts = figures.flatMap(({ source, text }) => (source === 'untraced' ? text : []));
  const distinct = [...new Set(texts)];
  const left = distinct.length - MAX_NAMED_FIGURES;
  const named = [...distinct.slice(0, MAX_NAMED_FIGURES), ...(left > 0 ? [`${left} more`] : [])];
  return named.join('; ') || undefined;
}
