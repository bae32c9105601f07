import { BxError, isJsonObject, type LeftAlone } from '@bx/contract';
import { type CallOutcome, calls } from '@bx/journal';
import { isAdmin } from '@bx/policy';
import { undoable } from '@bx/sessions';
import { z } from 'zod';
import { CallRecord } from '../call-record.js';
import type { Call } from '../call.js';
import type { Batch } from '../writes/batch.js';
import { performWrites } from '../writes/perform-writes.js';
import type { Write } from '../writes/write.js';
import { realRequestsOf, recall } from './past-writes.js';
import { planUndo } from './plan-undo.js';
import { undoingWrite } from './undoing-write.js';

const requestSchema = z.object({
  undo: z.strictObject({ kind: z.enum(['cell', 'run']), id: z.uuid() }),
});

/** A change set that names a cell or a run, and whose writes bx works out. */
export function isUndo({ name, args }: Call): boolean {
  return name === 'changes' && isJsonObject(args) && 'undo' in args;
}

export async function performUndo(call: Call): Promise<CallOutcome> {
  const { undo } = requestSchema.safeParse(call.args).data ?? {};
  if (!undo || call.identity.runId) {
    throw new BxError('denied', 'Only a person or a program can undo, through the API.');
  }
  if (call.cell.rehearsal) throw call.cell.interrupt('parked');

  const { writes, leftAlone } = await (call.unfinished ? asEntered(call) : plan(call, undo));
  if (writes.length === 0) {
    const result = { undone: 0, leftAlone };
    return new CallRecord(call).read({ result }, result, []);
  }
  const left = leftAlone.length > 0 ? ` Writes left alone: ${leftAlone.length}.` : '';
  const reason = `Undo ${undo.kind} ${undo.id}.${left}`;
  const listed = writes.map(({ call: { name, args } }) => ({ operation: name, arguments: args }));
  call.args = { undo, reason, writes: listed };
  const placed = writes.map((write, place) => ({ ...write, place }));
  const batch: Batch = { call, writes: placed, hasParts: true, lanes: 1, reason, leftAlone };
  return performWrites(batch);
}

interface Plan {
  writes: Write[];
  leftAlone: LeftAlone[];
}

async function plan(call: Call, target: undoable.Target): Promise<Plan> {
  const { cell, identity, limits } = call;
  const rows = await undoable.listWrites(cell.sql, target);
  const mayUndoAll = isAdmin({ roles: identity.roles ?? [] });
  if (!mayUndoAll && rows.some(({ subject }) => subject !== identity.subject)) {
    throw new BxError('denied', "Only an admin may undo somebody else's writes.");
  }
  const open = rows.filter(({ state, isUndone }) => state === 'applied' && !isUndone);
  const recalled = await recall(call, open);
  const steps = await planUndo(call, recalled);

  const writes: Write[] = [];
  const reasons = new Map<string, LeftAlone['reason'] | undefined>(
    recalled.map(({ id }) => [id, undefined]),
  );
  for (const step of steps) {
    if ('leftAlone' in step) reasons.set(step.past.id, step.leftAlone);
    else {
      const { inverse, past, undoes, basedOn } = step;
      const write = undoingWrite(call, inverse, past);
      write.call.undoes = undoes;
      writes.push({ ...write, basedOn });
    }
  }
  if (writes.length > limits.maxChanges) {
    const message = `This would take ${writes.length} writes, and a change set may hold ${limits.maxChanges}. Undo one cell at a time.`;
    throw new BxError('too_large', message);
  }

  const leftAlone = rows.flatMap(({ id, operation, state, isUndone }): LeftAlone[] => {
    const unplanned = isUndone ? 'undone' : state === 'sending' ? 'in_doubt' : 'irreversible';
    const reason = reasons.has(id) ? reasons.get(id) : unplanned;
    return reason ? [{ callId: id, operation, reason }] : [];
  });
  return { writes, leftAlone };
}

/** The plan of an earlier attempt, which is what people were asked about. */
async function asEntered(call: Call): Promise<Plan> {
  const { cell, journal, directory, identity, rights } = call;
  const [head, ...parts] = await calls.listWithParts(cell.sql, call.id);
  const reals = await realRequestsOf(call, parts);
  const writes = parts.map((row, place) => {
    const { operation } = directory.find(identity.tenant, row.operation, rights);
    const { arguments: shown = {}, undoes } = journal.requestOf(identity.tenant, row);
    const args = reals[place]?.arguments ?? {};
    const write = undoingWrite(call, { operation, args }, { shown });
    write.call.undoes = undoes;
    return write;
  });
  return { writes, leftAlone: (head && journal.requestOf(identity.tenant, head).leftAlone) ?? [] };
}
