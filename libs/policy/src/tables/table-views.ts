import type { Table, TableViews } from '@bx/plugin';
import { Masker } from '../masks/masker.js';
import { inText, REDACTED, WITHHELD } from '../masks/stars.js';
import type { Operation } from '../operation.js';
import type { Rights } from '../rights.js';
import type { CallTokens, VaultEntry } from '../tokens/call-tokens.js';
import { tokensIn } from '../tokens/tokenizer.js';
import { columnMasksOf, ruleForColumn } from './column-masks.js';
import { TableRows } from './table-rows.js';

/**
 * SQL can rename, sum and test any column, so nothing about its result says what to hide. Row rules
 * and masks therefore go beneath the query, into the tables that it reads.
 */
export function tableViewsFor(
  rights: Rights,
  query: Operation,
  tokens: CallTokens,
  known: VaultEntry[],
): TableViews {
  const rows = new TableRows(rights.rows, query);
  const masker = new Masker(rights.masks, tokens);
  return {
    of: (table) => ({
      rows: rows.of(table, rights.rolesFor(query)),
      masks: columnMasksOf(rights.masks, table),
    }),
    mask: (field, value) => masker.mask(value, [field]),
    tokenFor: (value, family) => tokens.issue(value, family),
    tokens: known,
    tokenIn: (text) => tokensIn(text)[0],
    stars: { redacted: REDACTED, inText: inText(REDACTED), withheld: WITHHELD },
  };
}

/** What a viewer's own rights would hide in the tables that someone else's SQL may have read. */
export function hiddenBeneath(
  rights: Rights,
  query: Operation,
  sql?: string,
): { hasRows: boolean; hasValues: boolean; fields: string[] } {
  const tables = (query.offers ?? []).filter((table) => sql === undefined || mayName(sql, table));
  const rows = new TableRows(rights.rows, query);
  const allowing = rights.rolesFor(query);
  // Viewing takes no right to call, so without one every role's rules count.
  const isWhole = (table: Table): boolean =>
    allowing.length > 0
      ? rows.isWhole(table, allowing)
      : rights.sides.every(({ rows: own, roles }) =>
          roles.every((role) => new TableRows(own, query).isWhole(table, [role])),
        );
  return {
    hasRows: !tables.every(isWhole),
    hasValues: tables.some((table) => columnMasksOf(rights.masks, table).size > 0),
    fields: tables.flatMap((table) =>
      table.columns.flatMap(({ name }) => (ruleForColumn(rights.masks, table, name) ? name : [])),
    ),
  };
}

/** Postgres's `U&"…"` can spell a name without its letters. */
function mayName(sql: string, { name }: Table): boolean {
  const letters = (text: string): string => text.toLowerCase().replace(/["`]/g, '');
  return letters(sql).includes(letters(name.split('.').at(-1) ?? '')) || /u&"/i.test(sql);
}
