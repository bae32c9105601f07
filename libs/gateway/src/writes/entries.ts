import type { calls } from '@bx/journal';
import { entryFor } from '../call-record.js';
import { NOTHING_PRINTED } from '../replay.js';
import type { Previewed } from './preview.js';
import type { Marks, Verdict } from './repeats.js';
import type { Write } from './write.js';

/** A batch's rows for the journal: its own, if it has parts, and then one for each write. */
export function entriesOf(
  batch: Previewed,
  verdicts: Verdict[],
  marks: Map<Write, Marks>,
  moreMayFollow?: true,
): calls.NewCall[] {
  const { call: head, writes, hasParts, reason, leftAlone } = batch;
  const { journal, identity } = head;
  const clock = { ...NOTHING_PRINTED, ...head.clock };
  const entries = writes.map((write, place): calls.NewCall => {
    const verdict = verdicts[place];
    return {
      ...entryFor(write.call),
      ...marks.get(write),
      ...{ kind: 'write', state: 'pending', parentId: hasParts ? head.id : undefined },
      clock: hasParts ? undefined : clock,
      recordKey: write.recordKey,
      isAgain: write.permitted.isAgain,
      repeatsId: verdict?.kind === 'repair' ? verdict.of.id : undefined,
      sealedRequest: journal.sealRequest(identity.tenant, write.call.id, {
        ...write.request,
        moreMayFollow,
      }),
    };
  });
  if (!hasParts) return entries;
  const sealedRequest = journal.sealRequest(identity.tenant, head.id, {
    reason,
    leftAlone,
    moreMayFollow,
  });
  return [
    { ...entryFor(head), kind: 'changes', state: 'pending', clock, sealedRequest },
    ...entries,
  ];
}
