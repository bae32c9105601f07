import type { Run } from '@bx/contract';
import type { LedgerSystem } from '../support/ledger-system.js';
import type { Approver } from './approver.js';
import type { LedgerEntry } from './relayed-erp.js';
import type { Traffic } from './traffic.js';
import { expectedAnswer, type PlannedRun } from './workload.js';

/** Everything that must not have happened, going by the ERP's ledger and the API alone. */
export function judge(
  plan: PlannedRun[],
  { runs, undos, failedOver }: Traffic,
  ledger: LedgerEntry[],
  books: LedgerSystem,
  { approvedAt, doubtedTexts, unapprovedAmounts }: Approver,
) {
  const writes = plan.flatMap((run) => run.writes);
  const applied = Map.groupBy(ledger, (entry) => entry.arguments.text);
  const reported = new Set(
    [...runs.values()]
      .flatMap(({ cells }) => cells.flatMap(({ changes }) => changes ?? []))
      .filter(({ status }) => status === 'applied')
      .map((change) => change.arguments.text),
  );
  const textsOf = (isWrong: (write: (typeof writes)[number], at: number[]) => boolean) =>
    writes
      .filter((write) => {
        const times = (applied.get(write.text) ?? []).map(({ at }) => Date.parse(at));
        return isWrong(write, times);
      })
      .map(({ text }) => text);

  return {
    doubled: textsOf((_, times) => times.length > 1),
    lost: textsOf(({ verdict }, times) => verdict !== 'reject' && times.length === 0),
    unapproved: textsOf(
      ({ text, verdict }, times) =>
        verdict !== 'unattended' && times.some((at) => at < (approvedAt.get(text) ?? Infinity)),
    ),
    unapprovedAmounts,
    wrongAmounts: plan
      .filter(({ raise }) => {
        if (!raise) return false;
        const meant = raise.isEdited ? [] : raise.isUndone ? [101, 100] : [101];
        return raise.orderIds.some((orderId) => {
          const amounts = books.ledger.flatMap(({ id, body }) =>
            id === orderId ? body.amount : [],
          );
          return String(amounts) !== String(meant);
        });
      })
      .map(({ name }) => name),
    failedUndos: [...undos].flatMap(([name, { status, error }]) =>
      status === 'succeeded' ? [] : `${name}: ${error?.message ?? status}`,
    ),
    unplanned: [...applied.keys()].filter((text) => !writes.some((write) => write.text === text)),
    misreported: textsOf(({ text }, times) => reported.has(text) !== times.length > 0),
    // A failover may lose the commit that holds a key, so bx then asks whatever the connector.
    doubtedDespiteKeys: plan
      .filter(({ name }) => !failedOver.has(name))
      .flatMap((run) => run.writes)
      .filter(({ connector, text }) => connector === 'keyed' && doubtedTexts.has(text))
      .map(({ text }) => text),
    wrongEnds: plan
      .filter((planned) => runs.get(planned.name)?.answer !== expectedAnswer(planned))
      .map(({ name }) => `${name}: ${describe(runs.get(name))}`),
  };
}

function describe(run: Run | undefined) {
  if (!run) return 'never started';
  const cells = run.cells.map(({ status, error }) => error?.message ?? status);
  return `${run.status}, ${run.answer ?? run.error?.message}; cells: ${cells.join(' | ')}`;
}
