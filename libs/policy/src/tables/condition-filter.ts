import { isDeepStrictEqual } from 'node:util';
import { isRawNumber, type Json, type JsonObject } from '@bx/contract';
import type { Column, Comparison, Constant, Operand, RowFilter, Table } from '@bx/plugin';
import { type ASTNode, parse, serialize } from '@marcbachmann/cel-js';
import { compileExpression } from '../expression.js';
import { plainName } from '../field-names.js';
import { memberOf, RowCondition } from '../rows/row-condition.js';

const TEXT_TESTS = ['startsWith', 'endsWith', 'contains'];
const KINDS: [RegExp, string][] = [
  [/^(int|float|Decimal)$/, 'number'],
  [/^bool$/, 'boolean'],
  [/str$/, 'string'],
];

/** Its message ends the sentence "The rule cannot be applied to the table: …". */
export class Untranslatable extends Error {}

type Term = { column: Column } | { value: Json };

export function columnNamed({ name, columns }: Table, field: string): Column {
  const [column, other] = columns.filter((one) => plainName(one.name) === plainName(field));
  if (!column) throw new Untranslatable(`${name} has no column ${field}`);
  if (other) throw new Untranslatable(`${field} could be ${column.name} or ${other.name}`);
  return column;
}

export function combined(op: 'and' | 'or', all: RowFilter[]): RowFilter {
  const decisive = op === 'or';
  if (all.includes(decisive)) return decisive;
  const parts = all.filter((part) => part !== !decisive);
  if (parts.length === 0) return !decisive;
  return parts.length === 1 ? (parts[0] ?? null) : { op, parts };
}

/** Turns a rule's `where` into a filter that admits the same rows of one table. */
export class ConditionFilter {
  constructor(
    private readonly table: Table,
    private readonly user: JsonObject,
  ) {}

  of(where: string): RowFilter {
    return this.filter(parse(where).ast);
  }

  private filter(node: ASTNode): RowFilter {
    if (node.op === '&&' || node.op === '||') {
      // In `has(user.site) && site == user.site`, the second half may have no meaning.
      const first = this.filter(node.args[0]);
      if (first === (node.op === '||')) return first;
      return combined(node.op === '&&' ? 'and' : 'or', [first, this.filter(node.args[1])]);
    }
    if (!readsRow(node)) {
      const value = this.valueOf(node);
      return typeof value === 'boolean' ? value : null;
    }

    switch (node.op) {
      case '!_':
        return not(this.filter(node.args));
      case '==':
      case '!=': {
        const isEqual = this.equality(this.term(node.args[0]), this.term(node.args[1]));
        return node.op === '==' ? isEqual : not(isEqual);
      }
      case '<':
      case '<=':
      case '>':
      case '>=':
        return compared(node.op, this.term(node.args[0]), this.term(node.args[1]));
      case 'in':
        return this.membership(...node.args);
      case '?:': {
        const test = this.filter(node.args[0]);
        if (typeof test === 'boolean') return this.filter(node.args[test ? 1 : 2]);
        const ifSo = combined('and', [test, this.filter(node.args[1])]);
        return combined('or', [ifSo, combined('and', [not(test), this.filter(node.args[2])])]);
      }
      case 'rcall': {
        const [method, text, [part]] = node.args;
        if (!TEXT_TESTS.includes(method) || !part) throw unknownForm(node);
        return compared(method as Comparison, this.term(text), this.term(part));
      }
      default:
        return compared('=', this.term(node), { value: true });
    }
  }

  /** Unlike SQL's, CEL's equality is never unknown: null equals null, and nothing else. */
  private equality(left: Term, right: Term): RowFilter {
    if ('value' in left && 'value' in right) return isDeepStrictEqual(left.value, right.value);
    const bothNull = combined('and', [isNull(left), isNull(right)]);
    if (isNull(left) === true || isNull(right) === true) return bothNull;
    const same = [compared('=', left, right), not(isNull(left)), not(isNull(right))];
    return combined('or', [combined('and', same), bothNull]);
  }

  private membership(item: ASTNode, list: ASTNode): RowFilter {
    const term = this.term(item);
    if (list.op === 'list' && readsRow(list)) {
      const equalities = list.args.map((one) => this.equality(term, this.term(one)));
      return combined('or', equalities);
    }
    const among = this.term(list);
    if (!('column' in term) || !('value' in among) || !Array.isArray(among.value)) {
      throw new Untranslatable(`${serialize(list)} must be a list of values`);
    }
    const { column } = term;
    const values = among.value.flatMap((value) => (value === null ? [] : fitted(value, column)));
    const isListed = values.length > 0 && { op: 'in' as const, column, values };
    const isNullListed = combined('and', [among.value.includes(null), isNull(term)]);
    return combined('or', [combined('and', [isListed, not(isNull(term))]), isNullListed]);
  }

  private term(node: ASTNode): Term {
    if (!readsRow(node)) return { value: this.valueOf(node) };
    const [owner, member] = memberOf(node) ?? [];
    const field = node.op === 'id' ? node.args : owner === 'row' && member;
    if (!field) throw unknownForm(node);
    return { column: columnNamed(this.table, field) };
  }

  private valueOf(node: ASTNode): Json {
    try {
      return compileExpression(serialize(node), ['user'])({ user: this.user });
    } catch {
      const missing = [...conditionOf(node).attributes].find((name) => !(name in this.user));
      throw new Untranslatable(
        missing ? `you have no attribute "${missing}"` : `${serialize(node)} has no value`,
      );
    }
  }
}

function conditionOf(node: ASTNode): RowCondition {
  return RowCondition.ofPart(serialize(node));
}

function readsRow(node: ASTNode): boolean {
  return conditionOf(node).fields.size > 0;
}

function not(part: RowFilter): RowFilter {
  return typeof part === 'boolean' ? !part : part && { op: 'not', part };
}

function isNull(term: Term): RowFilter {
  return 'column' in term ? { op: 'null', column: term.column.name } : term.value === null;
}

function compared(op: Comparison, left: Term, right: Term): RowFilter {
  const columns = [left, right].flatMap((term) => ('column' in term ? term.column : []));
  const [column, other = column] = columns as [Column, Column?];
  if (!kindOf(column) || kindOf(column) !== kindOf(other)) throw mismatch(column, other.type);
  if (TEXT_TESTS.includes(op) && kindOf(column) !== 'string') throw mismatch(column, 'text');
  const operand = (term: Term): Operand =>
    'column' in term ? term : { value: fitted(term.value, column) };
  return { op, left: operand(left), right: operand(right) };
}

/** A database would convert `"7"` or `"abc"` to a number, and admit rows that CEL does not. */
function fitted(value: Json, column: Column): Constant {
  const exact = isRawNumber(value) && /^-?\d+$/.test(value.rawJSON) && BigInt(value.rawJSON);
  const constant = isRawNumber(value) ? exact || Number(value.rawJSON) : value;
  const kind = typeof constant === 'bigint' ? 'number' : typeof constant;
  if (kind !== kindOf(column)) throw mismatch(column, JSON.stringify(value));
  return constant as Constant;
}

function kindOf({ type }: Column): string | undefined {
  return KINDS.find(([types]) => types.test(type))?.[1];
}

function mismatch({ name, type }: Column, other: string): Untranslatable {
  return new Untranslatable(`${name} is ${type}, and cannot be compared with ${other}`);
}

function unknownForm(node: ASTNode): Untranslatable {
  return new Untranslatable(
    `${serialize(node)} has no form in SQL. Test columns with ==, !=, <, >, in, ${TEXT_TESTS.join(', ')}`,
  );
}
