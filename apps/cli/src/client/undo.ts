import { BxError, type LeftAlone, undoResultSchema } from '@bx/contract';
import { print, printJson } from '../terminal.js';
import { describeChange } from './approvals.js';
import { describeFailure, followCell } from './cell-view.js';
import { connect } from './connection.js';

const REASONS: Record<LeftAlone['reason'], string> = {
  changed: 'its record has changed since',
  irreversible: 'it cannot be undone',
  in_doubt: 'nobody has said yet whether it happened',
  undone: 'another undo has it',
  struck: 'an approver struck out its undoing',
};

export async function undo(id: string, options: { json?: boolean }): Promise<void> {
  const client = connect();
  const started = await client.undoRun(id, { wait: false }).catch((error: unknown) => {
    if (!(error instanceof BxError) || error.code !== 'not_found') throw error;
    return client.undoCell(id, { wait: false });
  });
  const cell = await followCell(client, started.id);
  if (cell.status !== 'succeeded') process.exitCode = 1;
  if (options.json) return printJson(cell);

  for (const change of cell.changes) print(describeChange(change));
  if (cell.error) return console.error(describeFailure(cell.error));
  const { undone, leftAlone } = undoResultSchema.parse(cell.value);
  for (const { operation, callId, reason } of leftAlone) {
    print(`Left alone: ${operation} (${callId}), because ${REASONS[reason]}.`);
  }
  print(`Writes undone: ${undone}`);
}
