import type { Json } from '@bx/contract';
import type { Parent } from '@bx/policy';
import { assertOwnFailure } from '../failure.js';
import { readParents } from '../parent-reads.js';
import { rulesOver } from './requirements.js';
import type { Write } from './write.js';

/** A write, and its record as it is now; undefined if no read shows that. */
interface Target {
  write: Write;
  before: Json | undefined;
}

/** Reads the parents by which the caller's `via` rules judge these writes of one call. */
export async function readParentsOf(targets: Target[]): Promise<void> {
  const call = targets[0]?.write.call;
  if (!call?.rights.hasViaRules) return;
  await readParents(call, () => {
    for (const { write, before } of targets) {
      const { operation, clearArgs } = write.permitted;
      call.rights.rowScope(operation, clearArgs).askForParents(before ?? null);
    }
  });
}

/**
 * The parents by which an approver's `via` rules would judge each write. They are read now, since
 * only the proxy reaches the system. An approver for whom one is missing cannot approve.
 */
export async function parentsForReview(
  targets: (Target & { isUnattended: boolean })[],
): Promise<Map<Write, Parent[]>> {
  const asked = targets.filter(
    ({ write, isUnattended }) => !isUnattended || rulesOver(write.call, [write]).length > 0,
  );
  const call = asked[0]?.write.call;
  if (!call || call.identity.dryRun) return new Map();
  const judge = ({ write, before }: Target): void =>
    call.rights.askAsEveryRole(write.permitted.operation, write.permitted.clearArgs, before);

  await readParents(call, () => asked.forEach(judge)).catch(assertOwnFailure);
  const { parents } = call.rights.rows;
  return new Map(asked.map((target) => [target.write, parents.usedBy(() => judge(target))]));
}
