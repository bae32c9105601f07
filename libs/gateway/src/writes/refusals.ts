import { BxError } from '@bx/contract';
import type { treeWrites } from '@bx/journal';
import { staleError } from './current/check-records.js';
import type { Previewed, PreviewedWrite } from './preview.js';
import type { Verdict } from './repeats.js';
import { recordedResult } from './write-outcome.js';

/** Why none of a batch may be sent. The error is made later, since it may need a connection of its own. */
export function refusalOf(
  batch: Previewed,
  verdicts: Verdict[],
): (() => Promise<BxError>) | undefined {
  const { writes } = batch;
  const judged = (kind: Verdict['kind']): PreviewedWrite[] =>
    writes.filter(({ place }) => verdicts[place]?.kind === kind);
  const duplicates = judged('duplicate').map(({ place }) => place);
  const first = verdicts[duplicates[0] ?? -1];
  const stale = judged('new').filter(({ isStale }) => isStale);
  const { objection } = judged('new').find((write) => write.objection) ?? {};
  if (!first && stale.length === 0 && !objection) return undefined;

  return async () => {
    const error =
      first?.kind === 'duplicate'
        ? await duplicateError(batch, duplicates, first.of)
        : (stale.length === 0 && objection) || staleError(writes, stale);
    error.details.applied = judged('repair').map(({ place }) => place);
    return error;
  };
}

async function duplicateError(
  { call, writes, hasParts }: Previewed,
  duplicates: number[],
  earlier: treeWrites.EarlierWrite,
): Promise<BxError> {
  const result = await recordedResult(call, earlier.id);
  const name = writes[duplicates[0] ?? 0]?.permitted.operation.name;
  const fate =
    result !== undefined
      ? "was applied already, and its result is in this error's details"
      : earlier.state === 'sending'
        ? 'was sent already, and may have been applied'
        : 'is already on its way';
  const what = hasParts
    ? `Nothing was sent: ${duplicates.length} of ${writes.length} writes repeat an earlier one. The same ${name}`
    : `This was not sent: the same ${name}`;
  const message = `${what} ${fate}. To make it once more on purpose, use bx.${name}.again(…).`;
  const details = { result: result ?? null, callId: earlier.id, ...(hasParts && { duplicates }) };
  return new BxError('duplicate', message, { details });
}
