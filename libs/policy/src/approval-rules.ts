import type { Requirement } from '@bx/api';
import type { ApprovalRule } from '@bx/config';
import { BxError, messageOf } from '@bx/errors';
import { type JsonObject, scalarText } from '@bx/json';
import { compileExpression, type Expression } from './expression.js';
import { matchesPattern } from './patterns.js';

export type WriteFacts = {
  operation: string;
  args: JsonObject;
  user: { subject: string; roles: string[] };
};

/** One configured rule. If it cannot be evaluated for a write, that write needs its approval. */
export class CompiledRule {
  private readonly when: Expression<keyof WriteFacts | 'total'>;
  private readonly amount: Expression<keyof WriteFacts>;

  constructor(private readonly rule: ApprovalRule) {
    try {
      this.when = compileExpression(rule.when ?? 'true', ['operation', 'args', 'user', 'total']);
      this.amount = compileExpression(rule.total?.of ?? '0', ['operation', 'args', 'user']);
    } catch (cause) {
      const message = `The approval rule "${rule.name}" is not valid CEL: ${messageOf(cause)}`;
      throw new BxError('invalid_config', message, { cause });
    }
  }

  covers(operation: string): boolean {
    return this.rule.operations.some((pattern) => matchesPattern(pattern, operation));
  }

  /** Names the running total that a write belongs to, if the rule keeps one. */
  totalKey(who: { subject: string; runId: string | null; sessionId: string }): string | undefined {
    const { name, total } = this.rule;
    const day = [who.subject, new Date().toISOString().slice(0, 10)];
    return (
      total && JSON.stringify([name, total.per === 'run' ? (who.runId ?? who.sessionId) : day])
    );
  }

  /** `reserve` adds this write's amount to the total, and returns the new total. */
  async requirementFor(
    facts: WriteFacts,
    reserve: (amount: number) => Promise<number>,
  ): Promise<Requirement | undefined> {
    const { name, role, people } = this.rule;
    const unclear = { role, people, reason: `${name} (it could not be evaluated)` };
    const amount = attempt(() => Number(scalarText(this.amount(facts)) || NaN));
    if (amount === undefined || !Number.isFinite(amount)) return unclear;

    // A negative amount must not make room for others.
    const total = this.rule.total ? await reserve(Math.abs(amount)) : 0;
    const applies = attempt(() => this.when({ ...facts, total }));
    if (typeof applies !== 'boolean') return unclear;
    return applies ? { role, people, reason: name } : undefined;
  }
}

function attempt<T>(evaluate: () => T): T | undefined {
  try {
    return evaluate();
  } catch {
    return undefined;
  }
}
