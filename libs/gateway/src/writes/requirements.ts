import type { Requirement } from '@bx/contract';
import { reservations } from '@bx/governance';
import type { WriteRequest } from '@bx/journal';
import type { CompiledRule } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import type { Call } from '../call.js';
import { requirementFor } from '../flows/destinations.js';
import type { Write } from './write.js';

export interface Judged {
  write: Write & { request: WriteRequest };
  isUnattended: boolean;
}

interface Coverage {
  rule: CompiledRule;
  /** Its total, if it keeps one. */
  key: string | undefined;
  covered: { id: string; facts: Parameters<CompiledRule['amountOf']>[0] }[];
  amounts: Map<string, number>;
}

export function rulesOver({ directory, identity }: Call, writes: Write[]): CompiledRule[] {
  const names = [...new Set(writes.map(({ permitted }) => permitted.operation.name))];
  const { rules } = directory.approvalsOf(identity.tenant);
  return rules.filter((rule) => names.some((name) => rule.covers(name)));
}

/** The totals that these writes count towards, which must be locked while they are judged. */
export function totalsOver(call: Call, writes: Write[]): string[] {
  return rulesOver(call, writes).flatMap((rule) => rule.totalKey(call.identity) ?? []);
}

/** The approvals that journalled writes need under the roles, rules and totals of this moment. */
export async function requirementsOf(sql: Sql, call: Call, all: Judged[]): Promise<Requirement[]> {
  const writes = all.map(({ write }) => write);
  const needs = all
    .filter(({ isUnattended }) => !isUnattended)
    .map(({ write }) => `${write.permitted.operation.name} needs approval`)
    .map((reason): Requirement | undefined => ({ role: 'approver', people: 1, reason }));
  for (const { permitted, request } of writes)
    needs.push(requirementFor(permitted.operation.name, request));

  for (const { rule, key, covered, amounts } of await reserve(sql, call, writes)) {
    const totals = key ? await reservations.totalsAt(sql, key, new Set(amounts.keys())) : amounts;
    for (const { id, facts } of covered) needs.push(rule.requirementFor(facts, totals.get(id)));
  }
  return distinct(needs.filter((need) => need !== undefined));
}

/** Counts journalled writes towards their totals, and returns each rule with those that it covers. */
export async function reserve(sql: Sql, call: Call, writes: Write[]): Promise<Coverage[]> {
  const all: Coverage[] = [];
  // A rule that would stop either a key or the person for whom it acts stops them both.
  const users = call.rights.sides.map(({ user: { subject, roles } }) => ({ subject, roles }));
  for (const rule of rulesOver(call, writes)) {
    const covered = writes
      .filter(({ permitted }) => rule.covers(permitted.operation.name))
      .flatMap(({ call: { id }, permitted, facts }) =>
        users.map((user) => ({
          id,
          facts: { operation: permitted.operation.name, args: facts.fields, user },
        })),
      );
    const amounts = new Map<string, number>();
    for (const { id, facts } of covered) {
      const amount = rule.amountOf(facts);
      if (amount !== undefined) amounts.set(id, Math.max(amount, amounts.get(id) ?? 0));
    }
    const key = rule.totalKey(call.identity);
    if (key) await reservations.add(sql, key, amounts);
    all.push({ rule, key, covered, amounts });
  }
  return all;
}

export function distinct(requirements: Requirement[]): Requirement[] {
  return [...new Map(requirements.map((one) => [JSON.stringify(one), one])).values()];
}
