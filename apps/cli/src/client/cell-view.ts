import type { BxClient } from '@bx/client';
import type { Cell, CellOutput, Failure } from '@bx/contract';
import { heading, indented, print, styled } from '../terminal.js';
import { describeChange } from './approvals.js';
import { Asker } from './asker.js';

export function describeFailure({ code, message, traceback, hints = [] }: Failure): string {
  const context = traceback?.replace(message, '').trimEnd();
  return [context, `${code}: ${message}`, ...hints.map((hint) => `Hint: ${hint}`)]
    .filter(Boolean)
    .join('\n');
}

export function printCode(code: string): void {
  heading('Code');
  print(indented(code));
}

export function printOutcome(cell: Cell): void {
  heading(`Output (${cell.durationMs} ms)`);
  const files = cell.artifacts.map(({ id, name }) => `${name}: /v1/artifacts/${id}`);
  const parts = [
    ...cell.notices,
    cell.stdout,
    cell.stderr,
    cell.valueText,
    ...files,
    ...cell.changes.map(describeChange),
  ];
  for (const part of parts) if (part) print(indented(part));
  if (cell.error) print(styled('red', indented(describeFailure(cell.error))));
}

export function describeWait({ status, approvalId }: Cell): string {
  if (status === 'waiting_input') return 'Waiting for an answer.';
  if (!approvalId) return 'Waiting behind a cell that waits for a person.';
  const command =
    status === 'in_doubt' ? `settle ${approvalId} happened|resend` : `approve ${approvalId}`;
  return `Waiting for another person to run: bx approvals ${command}`;
}

/** If this command is stopped meanwhile, the cell goes on waiting without it. */
export async function followCell(
  client: BxClient,
  id: string,
  onOutput?: (output: CellOutput) => void,
): Promise<Cell> {
  const asker = new Asker(client);
  try {
    for await (const event of client.cellEvents(id)) {
      if (event.type === 'cell.output') onOutput?.(event);
      else if (event.type === 'cell.finished') return event.cell;
      else if (event.cell.requests) asker.attendTo(event.cell.requests);
      else console.error(describeWait(event.cell));
    }
    return await client.getCell(id);
  } finally {
    asker.close();
  }
}
