import type { TenantConfig } from '@bx/config';
import type { Operation } from '../operation.js';
import { Rights } from '../rights.js';
import { describeTables } from '../tables/describe-tables.js';
import type { Coverage } from './coverage.js';
import { ruleText } from './row-rule.js';

/** What one role's row rules do to one operation that the role lists. */
export interface RowVerdict {
  role: string;
  operation: string;
  treatment: 'filtered' | 'via' | 'denied' | 'watched' | 'unrelated';
  reason: string;
}

/** For each role that has row rules, in the catalog's order. */
export function rowVerdicts(tenant: TenantConfig, operations: Operation[]): RowVerdict[] {
  return [...tenant.roles]
    .filter(([, { rows }]) => rows.length > 0)
    .flatMap(([role]) => {
      const user = { subject: '', roles: [role], attributes: {} };
      const rights = new Rights(tenant, user, [], operations);
      return operations.flatMap((operation) =>
        operation.offers
          ? describeTables(rights, operation)
          : rights
              .rolesFor(operation)
              .map((held) => describeCoverage(rights.rows.coverageOf(held, operation)))
              .map((described) => ({ role, operation: operation.name, ...described })),
      );
    });
}

export function describeCoverage({
  own,
  advice,
  watches,
  denial,
}: Coverage): Pick<RowVerdict, 'treatment' | 'reason'> {
  if (denial) return { treatment: 'denied', reason: denial };
  if (own.length > 0) {
    const origin = advice ? ' No rule names it, but it has the records of one.' : '';
    return {
      treatment: own.some(({ via }) => via) ? 'via' : 'filtered',
      reason: `Only where ${own.map(ruleText).join(', and ')}.${origin}`,
    };
  }
  if (watches.some(({ byFields }) => byFields === 'all')) {
    const reason = "It seems unrelated, but rows that have a rule's fields are filtered.";
    return { treatment: 'watched', reason };
  }
  return { treatment: 'unrelated', reason: 'Its own records are not filtered.' };
}
