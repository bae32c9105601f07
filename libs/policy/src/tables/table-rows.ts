import type { RowRule, Via } from '@bx/config';
import { BxError } from '@bx/contract';
import type { Reference, RowFilter, Table } from '@bx/plugin';
import { plainName, wordsOf } from '../field-names.js';
import type { Operation } from '../operation.js';
import { matchesAny } from '../patterns.js';
import type { CallerRows, Role } from '../rows/caller-rows.js';
import { POINTERS } from '../rows/kinds/record-kind.js';
import { isBareId, wordsOf as nounsOf } from '../rows/kinds/vocabulary.js';
import { RowCondition } from '../rows/row-condition.js';
import { isWhereRule, ruleText } from '../rows/row-rule.js';
import { columnNamed, combined, ConditionFilter, Untranslatable } from './condition-filter.js';
import { hasFieldsOf, readOf } from './table-reads.js';

const lists = new WeakMap<RowRule, RowRule[]>();

/** Coverage is remembered for each list of rules, so a rule's own list must stay the same one. */
function listOf(rule: RowRule): RowRule[] {
  const list = lists.get(rule) ?? [rule];
  lists.set(rule, list);
  return list;
}

/** Which rows of a query's tables a caller's roles admit, as filters for the database to apply. */
export class TableRows {
  private readonly tables: Table[];

  constructor(
    private readonly rows: CallerRows,
    private readonly query: Operation,
    /** An outline is for no one in particular, so its conditions stay unknown. */
    private readonly options: { isOutline?: boolean } = {},
  ) {
    this.tables = query.offers ?? [];
  }

  /** Those that any of the roles admits. Throws if none of them may read the table. */
  of(table: Table, roles: Role[]): RowFilter {
    const filters: RowFilter[] = [];
    let denial: BxError | undefined;
    for (const role of roles) {
      try {
        const parts = this.rows
          .partsOf(role)
          .map((one) =>
            new TableRows(one.rows, this.query, this.options).ofRole(table, one.role, []),
          );
        filters.push(combined('and', parts));
      } catch (error) {
        if (!(error instanceof BxError)) throw error;
        denial ??= error;
      }
    }
    if (filters.length === 0) throw denial ?? denied(`No role of yours may read ${table.name}.`);
    return combined('or', filters);
  }

  /** True if the roles admit every row of the table. */
  isWhole(table: Table, roles: Role[]): boolean {
    try {
      return this.of(table, roles) === true;
    } catch {
      return false;
    }
  }

  /** `children` are the tables whose rules led here. */
  private ofRole(table: Table, role: Role, children: Table[]): RowFilter {
    this.refuseIdleRule(role);
    const read = readOf(this.query, table);
    const { own, watches, denial } = this.rows.coverageOf(role, read);
    const watching = watches.filter((one) => one.byFields === 'all').map(({ rule }) => rule);
    const rules = own.length > 0 ? own : watching.filter((rule) => hasFieldsOf(rule, read));
    const path = [...children, table];

    const inherited = rules.length === 0 ? this.inherited(table, role, path) : true;
    if (denial && (inherited === true || !this.inheritsEachRule(table, role, path))) {
      throw denied(denial);
    }
    const filters = rules.map((rule) => this.ofRule(table, rule, role, path));
    return combined('and', [inherited, ...filters]);
  }

  /** A parent under one rule does not stand in for another rule that also concerns the table. */
  private inheritsEachRule(table: Table, role: Role, path: Table[]): boolean {
    return role.rows.filter(isWhereRule).every((rule) => {
      const alone = { ...role, rows: listOf(rule) };
      const { denial } = this.rows.coverageOf(alone, readOf(this.query, table));
      return !denial || this.inherited(table, alone, path) !== true;
    });
  }

  /** With a misspelt column, a rule for the whole query would otherwise restrict nothing. */
  private refuseIdleRule({ rows }: Role): void {
    const fits = (rule: RowRule): boolean =>
      this.tables.some((table) => hasFieldsOf(rule, readOf(this.query, table)));
    const idle = rows.find(
      (rule) =>
        matchesAny(rule.operations, this.query.name) &&
        !matchesAny(rule.unrelated ?? [], this.query.name) &&
        !fits(rule),
    );
    if (!idle) return;
    throw denied(
      `Your row scope (${ruleText(idle)}) cannot be applied to ${this.query.name}: none of its tables has all the columns that it reads.`,
    );
  }

  private ofRule(table: Table, rule: RowRule, role: Role, path: Table[]): RowFilter {
    try {
      if (isWhereRule(rule)) {
        for (const field of RowCondition.of(rule).fields) columnNamed(table, field);
        if (this.options.isOutline) return null;
        return new ConditionFilter(table, this.rows.user).of(rule.where);
      }
      const [parent, reference] = this.parentUnder(table, rule.via!);
      if (path.includes(parent)) throw new Untranslatable('its `via` rules lead in a circle');
      return { op: 'parent', ...reference, rows: this.ofRole(parent, role, path) };
    } catch (error) {
      if (!(error instanceof Untranslatable)) throw error;
      throw denied(
        `Your row scope (${ruleText(rule)}) cannot be applied to the table ${table.name}: ${error.message}.`,
      );
    }
  }

  private parentUnder(table: Table, { field, operation, argument }: Via): [Table, Reference] {
    const parent = this.tables.find(({ ruleName }) => ruleName === operation);
    if (!parent) {
      const names = this.tables.map(({ ruleName }) => ruleName).join(', ');
      throw new Untranslatable(`\`via\` must name one of the tables, which are ${names}`);
    }
    const own = columnNamed(table, field).name;
    const declared = table.references
      .filter((one) => one.table === parent.name && one.pairs.length === 1)
      .flatMap(({ pairs }) => pairs.filter(([column]) => column === own));
    const key = argument ?? declared[0]?.[1] ?? keyOf(parent, field) ?? field;
    return [parent, { table: parent.name, pairs: [[own, columnNamed(parent, key).name]] }];
  }

  /** A table with no rule of its own shows no row that belongs to a hidden one. */
  private inherited(table: Table, role: Role, path: Table[]): RowFilter {
    const isExcused = role.rows.some(({ unrelated = [] }) => matchesAny(unrelated, table.ruleName));
    const filters = (isExcused ? [] : this.referencesOf(table)).map((reference): RowFilter => {
      const parent = this.tables.find(({ name }) => name === reference.table);
      const rows = !parent || path.includes(parent) || this.ofRole(parent, role, path);
      const orphans = reference.pairs.map(([column]): RowFilter => ({ op: 'null', column }));
      if (rows === true) return true;
      return combined('or', [{ op: 'parent', ...reference, rows }, combined('and', orphans)]);
    });
    return combined('and', filters);
  }

  /** Warehouses and views seldom declare foreign keys, so `order_id` counts as one to `orders`. */
  private referencesOf(table: Table): Reference[] {
    const declared = table.references.flatMap(({ pairs }) => pairs.map(([own]) => own));
    const named = table.columns
      .filter(({ name }) => !declared.includes(name) && isBareId(wordsOf(name).at(-1) ?? ''))
      .flatMap(({ name }) =>
        this.tables.flatMap((parent): Reference[] => {
          const key = keyOf(parent, name);
          const thing = parent.name.replace(/^(.*\.)?((dim|fact|fct|tbl|[tv])_)?/i, '');
          const isNamed = nounsOf(name).slice(0, -1).join() === nounsOf(thing).join();
          return key && isNamed ? [{ table: parent.name, pairs: [[name, key]] }] : [];
        }),
      );
    const isPointer = ([own]: [string, string]): boolean => POINTERS.test(wordsOf(own)[0] ?? '');
    return [...table.references, ...named].filter(({ pairs }) => !pairs.some(isPointer));
  }
}

/** The column of a parent that a child's `field` holds. */
function keyOf({ key, columns }: Table, field: string): string | undefined {
  const names = columns.map(({ name }) => name);
  const sameName = names.find((name) => plainName(name) === plainName(field));
  if (sameName && !isBareId(field)) return sameName;
  return /id$/i.test(field) ? (key ?? names.find((name) => plainName(name) === 'id')) : undefined;
}

function denied(message: string): BxError {
  return new BxError('denied', message);
}
