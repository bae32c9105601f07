import { cutText } from '@bx/contract';
import { kernelsOf } from '../code-tool.js';
import { quotedIfLabelled } from '../observing/labels.js';
import { type ActionContext, runAside } from '../run-actions.js';
import { planSummary, VARIABLES_SHARE } from './plan-summary.js';

const CHARS_PER_TOKEN = 3;
const LIST_VARIABLES = {
  python: 'print(bx.describe_variables())',
  javascript: 'console.log(bx.describeVariables())',
};

/** Shortens what the model is shown to `room` tokens. False if there is nothing left to shorten. */
export async function compact(context: ActionContext, room: number): Promise<boolean> {
  const { state } = context;
  const summary = planSummary(state.turns, room);
  if (!summary) return false;

  const variables = await liveVariables(context, room * VARIABLES_SHARE * CHARS_PER_TOKEN);
  const text = [summary.text, ...variables].join('\n\n');
  await state.save({ ...summary, text }, [{ type: 'compacted', step: state.progress.steps + 1 }]);
  return true;
}

/** Asks the kernels, since the code that was dropped may have been the only word of a variable. */
async function liveVariables(context: ActionContext, maxChars: number): Promise<string[]> {
  const actions = context.state.turns.flatMap((turn) =>
    turn.kind === 'reply' ? turn.actions.filter(({ problem }) => !problem) : [],
  );
  const used = context.agent.state === 'call' ? [] : actions.map((one) => one.language ?? 'python');
  const kernels = kernelsOf(used).filter((one) => kernelsOf(context.agent.languages).includes(one));

  const lists: string[] = [];
  for (const language of kernels) {
    const { stdout, error } = await runAside(context, { language, code: LIST_VARIABLES[language] });
    const list = cutText(stdout.trim(), Math.floor(maxChars / kernels.length));
    if (!error && list) lists.push(`Live ${language} variables:\n${quotedIfLabelled(list)}`);
  }
  return lists;
}
