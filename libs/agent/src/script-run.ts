import { randomUUID } from 'node:crypto';
import { BxError, type Cell, type Script } from '@bx/contract';
import { cellsWith } from '@bx/sessions';
import type { Answer } from './answer-review.js';
import { type Action, sinceGoal } from './conversation.js';
import { observe } from './observing/observation.js';
import { type ActionContext, runCell } from './run-actions.js';

/**
 * Runs a saved script's cells in order, with no model. They are stored as a reply would be, so the
 * run can be resumed, and a later goal in the session knows what was done.
 */
export async function runScript(
  context: ActionContext,
  load: () => Promise<Script>,
): Promise<Answer> {
  const { state, limits } = context;
  const stored = sinceGoal(state.turns).find((turn) => turn.kind === 'reply');
  const actions = stored?.actions ?? (await storeActions(context, await load()));

  const cells: Cell[] = [];
  const observeAll = async (): Promise<void> => {
    if (state.turns.at(-1)?.kind === 'results') return;
    const observations = cells.map((cell) => observe(cell, limits.maxResultChars));
    await state.save({ kind: 'results', observations }, []);
  };
  for (const action of actions) {
    const cell = await runCell(context, action);
    cells.push(cell);
    if (!cell.error) continue;
    await observeAll();
    const { code, message } = cell.error;
    const place = `Cell ${cells.length} of ${actions.length}`;
    throw new BxError('script_failed', `${place} failed (${code}): ${message}`);
  }
  await observeAll();

  const last = cells.findLast(({ stdout, valueText }) => stdout || valueText);
  const answer = `${last?.stdout ?? ''}${last?.valueText ?? ''}`.trimEnd();
  return { answer, output: last?.value ?? undefined, figures: [] };
}

async function storeActions({ state, agent }: ActionContext, script: Script): Promise<Action[]> {
  const foreign = script.cells.find(({ language }) => !agent.languages.includes(language));
  if (foreign) {
    const message = `The script is in ${foreign.language}, but its agent has only: ${agent.languages.join(', ')}.`;
    throw new BxError('unsupported_language', message);
  }
  const cells = cellsWith(script, state.run.terms.script?.arguments ?? {});
  const actions = cells.map((cell) => ({ ...cell, cellId: randomUUID() }));
  const text = cells.map(({ language, code }) => `\`\`\`${language}\n${code}\n\`\`\``).join('\n');
  await state.save({ kind: 'reply', text, actions, content: [{ type: 'text', text }] }, []);
  return actions;
}
