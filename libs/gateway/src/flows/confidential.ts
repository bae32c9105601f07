import { BxError } from '@bx/contract';
import { matchesAny } from '@bx/policy';
import type { Call } from '../call.js';
import { judgeOf } from './judge-of.js';

/** Denies operations to a tree that has read what must not reach them. */
export async function assertNotBarred(call: Call, operations: string[]): Promise<void> {
  const { audit, cell, directory, identity } = call;
  const rules = directory.configOf(identity.tenant).flows.confidential;
  for (const operation of new Set(operations)) {
    if (!rules.some(({ notTo }) => matchesAny(notTo, operation))) continue;
    const source = await judgeOf(call).barrierTo(operation);
    if (!source) continue;
    if (!cell.rehearsal) {
      await audit.append(
        { ...identity, callId: call.id },
        { kind: 'flow.judged', operation, outcome: 'denied', detail: { source } },
      );
    }
    const message = `${operation} is denied, because this session has read ${source}, which is confidential. Do not try another way.`;
    throw new BxError('denied', message, { details: { source } });
  }
}
