import type { RowRule, TenantConfig } from '@bx/config';
import { BxError, type JsonObject, messageOf } from '@bx/contract';
import { type ASTNode, parse } from '@marcbachmann/cel-js';
import { compileExpression, type Expression } from '../expression.js';
import { isWhereRule, type WhereRule } from './row-rule.js';

/** CEL's own names. `type != "secret"` would compare a type with a text, and always hold. */
const TYPE_NAMES =
  /^(type|int|uint|double|bool|string|bytes|list|map|null_type|google|cel|optional)$/;
const MACROS = /^(all|exists|exists_one|map|filter)$/;

const compiled = new WeakMap<RowRule, RowCondition>();

/** A rule's `where`, and what it reads. A field is named bare, or as `row.type` or `row["区域"]`. */
export class RowCondition {
  readonly fields = new Set<string>();
  readonly attributes = new Set<string>();
  private readonly variables = new Set<string>();
  private readonly evaluate: Expression<string>;

  private constructor(where: string) {
    this.collect(parse(where).ast, []);
    this.evaluate = compileExpression(where, [...this.variables, 'row', 'user']);
  }

  static of(rule: WhereRule): RowCondition {
    let condition = compiled.get(rule);
    try {
      if (!condition) compiled.set(rule, (condition = new RowCondition(rule.where)));
    } catch (cause) {
      const message = `The row rule "${rule.where}" is not valid: ${messageOf(cause).split('\n')[0]}`;
      throw new BxError('invalid_config', message, { cause });
    }
    return condition;
  }

  static ofPart(source: string): RowCondition {
    return new RowCondition(source);
  }

  /** Nothing if it cannot be evaluated, as when a field or an attribute is missing. */
  holds(row: JsonObject, user: JsonObject): boolean | undefined {
    const bare = Object.entries(row).filter(([name]) => this.variables.has(name));
    try {
      const result = this.evaluate({ ...Object.fromEntries(bare), row, user });
      return typeof result === 'boolean' ? result : undefined;
    } catch {
      return undefined;
    }
  }

  private collect(part: unknown, bound: string[]): void {
    if (Array.isArray(part)) return part.forEach((one) => this.collect(one, bound));
    if (typeof part !== 'object' || part === null) return;
    const node = part as ASTNode;

    const [owner, member] = memberOf(node) ?? [];
    if (member !== undefined && (owner === 'row' || owner === 'user')) {
      (owner === 'row' ? this.fields : this.attributes).add(member);
    } else if (node.op === 'id') {
      if (!bound.includes(node.args)) this.addVariable(node.args);
    } else if (node.op === 'rcall' && MACROS.test(node.args[0])) {
      const [, list, [variable, ...body]] = node.args;
      this.collect(list, bound);
      this.collect(body, variable?.op === 'id' ? [...bound, variable.args] : bound);
    } else if (node.op !== 'value') {
      this.collect(node.args, bound);
    }
  }

  private addVariable(name: string): void {
    if (name === 'row' || name === 'user') throw new Error(`name a field of ${name}`);
    if (TYPE_NAMES.test(name)) throw new Error(`${name} is a word of CEL; write row.${name}`);
    this.variables.add(name);
    this.fields.add(name);
  }
}

export function memberOf(node: ASTNode): [owner: string, member: string] | undefined {
  if (node.op !== '.' && node.op !== '[]') return undefined;
  const [owner, member] = node.args;
  const name = typeof member === 'string' ? member : member.op === 'value' && member.args;
  return owner.op === 'id' && typeof name === 'string' ? [owner.args, name] : undefined;
}

/** Throws if any of the tenant's row rules is not valid. */
export function compileRowRules({ roles }: TenantConfig): void {
  for (const { rows } of roles.values()) {
    for (const rule of rows.filter(isWhereRule)) RowCondition.of(rule);
  }
}
