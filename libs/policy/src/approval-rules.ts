import type { ApprovalRule } from '@bx/config';
import { BxError, type JsonObject, messageOf, type Requirement, scalarText } from '@bx/contract';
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
  totalKey(tree: {
    subject: string;
    onBehalfOf?: string | null;
    rootRunId: string | null;
    rootSessionId: string;
  }): string | undefined {
    const { name, total } = this.rule;
    const day = [tree.onBehalfOf ?? tree.subject, new Date().toISOString().slice(0, 10)];
    const run = tree.rootRunId ?? tree.rootSessionId;
    return total && JSON.stringify([name, total.per === 'run' ? run : day]);
  }

  /** What a write adds to the total. A negative amount must not make room for others. */
  amountOf(facts: WriteFacts): number | undefined {
    const amount = attempt(() => Number(scalarText(this.amount(facts)) || NaN));
    return amount !== undefined && Number.isFinite(amount) ? Math.abs(amount) : undefined;
  }

  /** `total` includes this write, and is undefined if its amount could not be worked out. */
  requirementFor(facts: WriteFacts, total: number | undefined): Requirement | undefined {
    const { name, role, people } = this.rule;
    const applies = total === undefined ? undefined : attempt(() => this.when({ ...facts, total }));
    if (typeof applies !== 'boolean') {
      return { role, people, reason: `${name} (it could not be evaluated)` };
    }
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
