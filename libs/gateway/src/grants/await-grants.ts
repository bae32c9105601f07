import { BxError } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { type Call, senderOf } from '../call.js';
import { awaitInput } from '../inputs/await-input.js';
import { refreshed } from '../standing.js';

/** Waits until the person has given their own grant to each of these systems that needs one. */
export async function awaitGrants(call: Call, operations: Operation[]): Promise<void> {
  for (const grants of call.directory.grantsOf(call.identity.tenant)) {
    const { connector } = grants;
    if (!operations.some(({ name }) => name.startsWith(`${connector}.`))) continue;
    const { subject } = senderOf(call);
    for (let url, tried; (url = await grants.linkIfNeeded(subject)); tried = url) {
      if (url === tried) {
        throw new BxError(
          'grant_required',
          `${subject} has not connected their ${connector} account.`,
        );
      }
      await awaitInput(call, {
        key: url,
        kind: 'grant',
        name: connector,
        arguments: { url, subject },
      });
      await refreshed(call);
    }
  }
}
