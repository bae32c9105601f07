import { randomUUID } from 'node:crypto';
import { isJsonObject, MAX_CODE_CHARS } from '@bx/contract';
import { ASK_TOOL, codeToAsk } from '../ask-tool.js';
import { type Acting, defaultLanguage, howToAct, languageTagged } from '../code-tool.js';
import { type Action, type ReplyTurn, sinceGoal, type Turn } from '../conversation.js';
import type { ModelReply, ReplyPart, ToolCall } from '../model/model-exchange.js';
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
  if (reply.ending === 'cut_off' || reply.ending === 'out_of_context') {
    return unusable(
      'was cut off at the output limit (maxOutputTokens)',
      'Your reply was cut off at the length limit, so none of it ran. Reply again, more briefly.',
    );
  }
  const text = withoutReasoning(reply.text).trim();

  if (reply.toolCalls.length > 0) {
    const actions = limited(reply.toolCalls.map((call) => toAction(call, acting)));
    return { kind: 'act', lead: text, turn: turnOf(reply, text, actions) };
  }
  if (reply.ending === 'paused') return unusable('paused without acting', 'Continue.');

  const blocks = mode === 'fence' ? findCodeBlocks(text, languages) : undefined;
  if (blocks?.cells.length && blocks.cells.every(({ code }) => holdsOnlyComments(code))) {
    // Some models end every reply with a block, even one that says "no code needed".
    if (blocks.lead && hasRunCell(turns)) return answer(reply, blocks.lead);
    return unusable(
      'held a block with only comments',
      'That block has nothing to run. Write code, or give the answer in words, with no block.',
    );
  }
  if (blocks?.cells.length) {
    const actions = limited(blocks.cells.map((cell) => ({ ...cell, cellId: randomUUID() })));
    return { kind: 'act', lead: blocks.lead, turn: turnOf(reply, blocks.throughCode, actions) };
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
  if (text) return answer(reply, text);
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

function answer(reply: ModelReply, text: string): Meaning {
  return { kind: 'answer', turn: turnOf(reply, text, []) };
}

/** The model is later shown only the words that counted: not an output that it went on to invent. */
function turnOf(reply: ModelReply, text: string, actions: Action[]): ReplyTurn {
  const { content, origin } = reply;
  const only = (type: ReplyPart['type']): ReplyPart[] => content.filter((one) => one.type === type);
  const words = text ? [{ type: 'text', text } as const] : [];
  const isWhole = text === reply.text.trim();
  const kept = isWhole ? content : [...only('reasoning'), ...words, ...only('tool-call')];
  return { kind: 'reply', text, actions, content: kept, origin };
}

function unusable(problem: string, correction: string): Meaning {
  return { kind: 'unusable', problem, correction };
}

function toAction(call: ToolCall, acting: Acting): Action {
  const { toolName, languages } = acting;
  const input = isJsonObject(call.input) ? call.input : {};
  const { code, language: tag } = input;
  const language = typeof tag === 'string' && tag ? languageTagged(tag) : defaultLanguage(acting);
  const action = {
    cellId: randomUUID(),
    code: typeof code === 'string' ? code : '',
    language,
    toolCall: { id: call.id, name: call.name },
  };

  if (acting.mayAsk && call.name === ASK_TOOL.name) {
    const asking = { ...action, language: defaultLanguage(acting) };
    const question = codeToAsk(input, asking.language);
    if (question) return { ...asking, code: question };
    return { ...asking, problem: 'Give a question, and perhaps a list of choices.' };
  }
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
