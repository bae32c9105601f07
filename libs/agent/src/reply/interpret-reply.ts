import { randomUUID } from 'node:crypto';
import { MAX_CODE_CHARS } from '@bx/api';
import { isJsonObject } from '@bx/json';
import type { ModelReply } from '@bx/model';
import { type Acting, defaultLanguage, howToAct, languageTagged } from '../code-tool.js';
import { type Action, type ReplyTurn, sinceGoal, type Turn } from '../conversation.js';
import { findCodeBlocks } from './code-blocks.js';
import { withoutReasoning } from './reasoning.js';
import { holdsStrayCode } from './stray-code.js';

const MAX_ACTIONS = 10;

export type Meaning =
  | { kind: 'act'; turn: ReplyTurn; lead: string }
  | { kind: 'answer'; turn: ReplyTurn }
  | { kind: 'unusable'; problem: string; correction: string };

/** Decides what a reply asks for. Nothing in its reasoning, or in a reply cut short, is run. */
export function interpretReply(reply: ModelReply, acting: Acting, turns: Turn[]): Meaning {
  const { mode, languages, toolName } = acting;
  if (reply.ending === 'cut_off') {
    return unusable(
      'was cut off at the output limit (maxOutputTokens)',
      'Your reply was cut off at the length limit, so none of it ran. Reply again, more briefly.',
    );
  }
  const text = withoutReasoning(reply.text).trim();

  if (reply.toolCalls.length > 0) {
    const actions = limited(withUniqueIds(reply.toolCalls).map((call) => toAction(call, acting)));
    return {
      kind: 'act',
      lead: text,
      turn: { kind: 'reply', text, reasoning: reply.reasoning, actions },
    };
  }
  if (reply.ending === 'paused') return unusable('paused without acting', 'Continue.');

  const blocks = mode === 'fence' ? findCodeBlocks(text, languages) : undefined;
  if (blocks?.cells.length && blocks.cells.every(({ code }) => holdsOnlyComments(code))) {
    // Some models end every reply with a block, even one that says "no code needed".
    if (blocks.lead && hasRunCell(turns)) return answer(blocks.lead);
    return unusable(
      'held a block with only comments',
      'That block has nothing to run. Write code, or give the answer in words, with no block.',
    );
  }
  if (blocks?.cells.length) {
    const actions = limited(blocks.cells.map((cell) => ({ ...cell, cellId: randomUUID() })));
    return {
      kind: 'act',
      lead: blocks.lead,
      turn: { kind: 'reply', text: blocks.throughCode, actions },
    };
  }
  if (/<tool_call>/.test(text)) {
    return unusable(
      'held a tool call that its server did not parse (try `actions: fence`)',
      'Your tool call was malformed, so nothing ran. Send it again in the required form.',
    );
  }
  if (!hasRunCell(turns) && holdsStrayCode(text, toolName)) {
    return unusable(
      `held code in a form that does not run with \`actions: ${mode}\``,
      `Your code did not run. ${howToAct(acting)}`,
    );
  }
  if (text) return answer(text);
  return unusable(
    'held neither code nor an answer',
    'Your reply was empty. Write code, or give the answer.',
  );
}

/** Until a cell has run for this goal, code in a reply was meant to run, not to illustrate. */
function hasRunCell(turns: Turn[]): boolean {
  return sinceGoal(turns).some(
    (turn) => turn.kind === 'reply' && turn.actions[0] && !turn.actions[0].problem,
  );
}

function holdsOnlyComments(code: string): boolean {
  return code.split('\n').every((line) => /^\s*(#|\/\/|$)/.test(line));
}

function answer(text: string): Meaning {
  return { kind: 'answer', turn: { kind: 'reply', text, actions: [] } };
}

function unusable(problem: string, correction: string): Meaning {
  return { kind: 'unusable', problem, correction };
}

function toAction(call: ModelReply['toolCalls'][number], acting: Acting): Action {
  const { toolName, languages } = acting;
  const input = isJsonObject(call.input) ? call.input : {};
  const { code, language: tag } = input;
  const language = typeof tag === 'string' && tag ? languageTagged(tag) : defaultLanguage(acting);
  const action = {
    cellId: randomUUID(),
    code: typeof code === 'string' ? code : '',
    language,
    toolCall: { ...call, input },
  };

  if (call.name !== toolName) {
    return {
      ...action,
      problem: `There is no tool "${call.name}". Call ${toolName} with code.`,
    };
  }
  if (!action.code.trim()) {
    return { ...action, problem: 'The arguments must be valid JSON of the form {"code": "…"}.' };
  }
  if (!language || !languages.includes(language)) {
    return { ...action, problem: `The language must be one of: ${languages.join(', ')}.` };
  }
  return action;
}

function limited(actions: Action[]): Action[] {
  return actions.map((action, index) => {
    if (index >= MAX_ACTIONS)
      return { ...action, problem: `A reply may run ${MAX_ACTIONS} cells.` };
    if (action.code.length <= MAX_CODE_CHARS) return action;
    return { ...action, problem: `The code is over ${MAX_CODE_CHARS} characters.` };
  });
}

/** Some servers give every call the same id, and each needs its own result. */
function withUniqueIds(calls: ModelReply['toolCalls']): ModelReply['toolCalls'] {
  return calls.map((call, index) =>
    calls.findIndex(({ id }) => id === call.id) === index
      ? call
      : { ...call, id: `${call.id}_${index}` },
  );
}
