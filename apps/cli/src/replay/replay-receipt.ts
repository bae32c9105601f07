import type { Receipt, ReceiptCell } from '@bx/contract';
import { outputDigest } from '@bx/journal';
import type { SandboxDriver } from '@bx/sandbox';
import { type Replayed, ReplaySandbox } from './replay-sandbox.js';

type Output = Pick<ReceiptCell, 'stdout' | 'value' | 'error'>;

const PARTS = { stdout: 'printed output', value: 'value', error: 'error' } as const;

export interface CellVerdict {
  id: string;
  number: number;
  /** False for an earlier cell that the run's variables came from. */
  inRun: boolean;
  result: 'same' | 'different' | 'not_replayed';
  reasons: string[];
  /** Only where they may differ. */
  recorded?: Output;
  replayed?: Output;
}

/** Runs a receipt's cells again, each on the variables that it first had, and judges each. */
export async function replayReceipt(
  receipt: Receipt,
  driver: SandboxDriver,
  signal: AbortSignal,
): Promise<CellVerdict[]> {
  const verdicts: CellVerdict[] = [];
  /** For each cell that has been replayed to its end, the cells that make the state after it. */
  const lineages = new Map<string | undefined, ReceiptCell[]>([[undefined, []]]);
  let sandbox: ReplaySandbox | undefined;
  let headId: string | undefined;

  try {
    for (const cell of receipt.cells) {
      const which = { id: cell.id, number: cell.number, inRun: cell.runId === receipt.run.id };
      const lineage = lineages.get(cell.parentId);
      if (!cell.completed || !lineage) {
        verdicts.push({ ...which, ...skipped(cell) });
        continue;
      }

      if (!sandbox?.alive || headId !== cell.parentId) {
        await sandbox?.destroy();
        sandbox = ReplaySandbox.create(driver, receipt);
        for (const ancestor of lineage) await sandbox.run(ancestor, signal);
      }
      verdicts.push({ ...which, ...compare(cell, await sandbox.run(cell, signal)) });
      signal.throwIfAborted();
      headId = cell.id;
      if (sandbox.alive) lineages.set(cell.id, [...lineage, cell]);
    }
    return verdicts;
  } finally {
    await sandbox?.destroy();
  }
}

type Judgement = Omit<CellVerdict, 'id' | 'number' | 'inRun'>;

function skipped({ completed, error, status }: ReceiptCell): Judgement {
  return completed
    ? {
        result: 'different',
        reasons: ['The cell that its variables came from could not be replayed.'],
      }
    : { result: 'not_replayed', reasons: [`It was refused or killed (${error?.code ?? status}).`] };
}

/** Against the output that the receipt shows, since that is what its reader relies on. */
function compare(cell: ReceiptCell, { execution, callDifferences }: Replayed): Judgement {
  const [recorded, replayed] = [outputOf(cell), outputOf(execution)];
  const parts = Object.keys(PARTS) as (keyof Output)[];
  const changed = parts.filter(
    (part) => !outputDigest({ ...recorded, [part]: replayed[part] }).equals(outputDigest(recorded)),
  );
  const reasons = [...callDifferences, ...changed.map((part) => `Its ${PARTS[part]} differs.`)];
  return reasons.length === 0
    ? { result: 'same', reasons }
    : { result: 'different', reasons, recorded, replayed };
}

function outputOf({ stdout, value, error }: Output): Output {
  return { stdout, value, error: error && { code: error.code, message: error.message } };
}
