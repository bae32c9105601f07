import { BxError } from '@bx/contract';
import type { Table } from '@bx/plugin';
import type { Role } from '../rows/caller-rows.js';
import type { Operation } from '../operation.js';
import type { Rights } from '../rights.js';
import { ruleText } from '../rows/row-rule.js';
import { readOf } from './table-reads.js';
import { TableRows } from './table-rows.js';

interface TableVerdict {
  treatment: 'filtered' | 'via' | 'denied' | 'unrelated';
  reason: string;
}

/** What each role's row rules do to each table of a query, whatever the caller's attributes. */
export function describeTables(
  rights: Rights,
  query: Operation,
): (TableVerdict & { role: string; operation: string })[] {
  const rows = new TableRows(rights.rows, query, { isOutline: true });
  const verdictOn = (table: Table, role: Role): TableVerdict => {
    try {
      if (rows.of(table, [role]) === true) {
        return { treatment: 'unrelated', reason: 'Its rows are not filtered.' };
      }
    } catch (error) {
      if (!(error instanceof BxError)) throw error;
      return { treatment: 'denied', reason: error.message };
    }
    const { own } = rights.rows.coverageOf(role, readOf(query, table));
    const conditions = own.map(ruleText).join(', and ') || 'the rows that it refers to may be seen';
    const treatment = own.some(({ where }) => where) ? 'filtered' : 'via';
    return { treatment, reason: `Only where ${conditions}.` };
  };
  return rights.rolesFor(query).flatMap((role) =>
    (query.offers ?? []).map((table) => ({
      role: role.name,
      operation: table.ruleName,
      ...verdictOn(table, role),
    })),
  );
}
