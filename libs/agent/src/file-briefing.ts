import { cutText } from '@bx/contract';
import type { files } from '@bx/journal';
import type { Turn } from './conversation.js';
import { quotedIfLabelled } from './observing/labels.js';
import { type ActionContext, runAside } from './run-actions.js';

const HOW_TO_READ = 'Read one in Python: bx.read_table("inputs/NAME") returns a DataFrame.';

/** Tells the model the columns and types of the uploads that it has not yet been told about. */
export async function describeNewFiles(
  context: ActionContext,
  uploads: files.FileRow[],
): Promise<Turn | undefined> {
  const { state, limits } = context;
  const told = state.turns.flatMap((turn) => (turn.kind === 'files' ? turn.fileIds : []));
  const fresh = uploads.filter(({ id }) => !told.includes(id));
  if (fresh.length === 0) return undefined;

  const names = fresh.map(({ name }) => name);
  const code = `print(bx.describe_files(${JSON.stringify(names)}))`;
  const cell = await runAside(context, { language: 'python', code });
  // A file too large to describe in time may still be read in part.
  const description = cell.error ? names.map((name) => `inputs/${name}`).join('\n') : cell.stdout;
  return {
    kind: 'files',
    text: `Uploaded files:\n${quotedIfLabelled(cutText(description.trim(), 2 * limits.maxResultChars))}\n${HOW_TO_READ}`,
    fileIds: fresh.map(({ id }) => id),
    cellId: cell.id,
  };
}
