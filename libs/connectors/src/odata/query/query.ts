import { type Json, type JsonObject, scalarText } from '@bx/contract';
import type { FieldUse } from '@bx/plugin';
import { plainName } from '@bx/policy';
import { invalid } from '../encode.js';
import {
  isNavigation,
  leavesOf,
  type Member,
  navigationsOf,
  propertiesOf,
  type Shape,
} from '../metadata/model.js';
import { columnsAfter } from './applied-columns.js';
import { Expression, memberNamed } from './expression.js';
import { split, textOf, type Token, tokenize } from './tokens.js';

const NESTED_OPTIONS = ['select', 'expand', 'filter', 'orderby', 'top', 'skip', 'count'];
const MAX_EXPANSIONS = 6;

/** A read's options, checked against the service's types. Each expansion is a query of its own. */
export class Query {
  readonly select: string[] = [];
  readonly expand = new Map<string, Query>();
  /** A nested `$top`, `$skip` or `$count`, as it was written. */
  readonly extent = new Map<string, string>();
  filter?: Expression;
  orderby?: Expression;
  apply?: Expression;
  search?: string;

  private constructor(
    readonly shape: Shape,
    private readonly path: string[] = [],
  ) {}

  static of(shape: Shape, options: JsonObject): Query {
    const query = new Query(shape);
    for (const option of ['apply', 'expand', 'select', 'filter', 'orderby']) {
      const text = optionText(option, options[option]);
      if (text) query.set(option, tokenize(option, text), option);
    }
    query.search = optionText('search', options.search);
    return query;
  }

  /** With `apply`, the rows have its aliases. */
  get rowShape(): Shape {
    const { shape, apply } = this;
    return apply ? { ...shape, members: new Map([...shape.members, ...apply.aliases]) } : shape;
  }

  /** Keys always come, since they tell rows apart and say which record the code has seen. */
  selected(needs: string[] = []): string[] {
    const { select, shape, apply } = this;
    if (select.length === 0 || select.includes('*')) return [];
    if (apply) return select;
    const plain = needs.map(plainName);
    const needed = propertiesOf(shape).filter(({ name }) => plain.includes(plainName(name)));
    const added = [...(shape.isAggregate ? [] : shape.keys), ...needed].map(({ name }) => name);
    return [...new Set([...select, ...added])];
  }

  /** The fields of the rows, where `select` or `apply` makes them differ from the entity's. */
  columns(needs?: string[]): string[] | undefined {
    const { shape, apply, expand } = this;
    const properties = propertiesOf(shape).map(({ name }) => name);
    const selected = this.selected(needs);
    const own = selected.length > 0 ? selected : apply && columnsAfter(apply.tokens, properties);
    return own && [...new Set([...own, ...expand.keys()])];
  }

  get uses(): FieldUse[] {
    const { path: above, shape, filter, orderby, apply, search, extent } = this;
    const within = above.length;
    const searched = search ? leavesOf(shape).map(([path]) => ({ path })) : [];
    const tested = Object.entries({
      filter: filter?.mentions,
      orderby: orderby?.mentions,
      apply: apply?.mentions,
      search: searched,
    }).flatMap(([option, mentions = []]) =>
      mentions.map(({ path, ...rest }): FieldUse => ({
        // Only the call's own filter has its tokens restored.
        ...(within === 0 && option === 'filter' && rest),
        argument: within > 0 ? 'expand' : option,
        ...{ path: [...above, ...path], how: 'tested', within },
      })),
    );
    const own: FieldUse = { argument: 'expand', path: above, how: 'shown', within };
    return [
      ...(within > 0 ? [own] : []),
      ...(extent.size > 0 ? [{ ...own, how: 'tested' as const, within: within - 1 }] : []),
      ...tested,
      ...[...this.expand.values()].flatMap((inner) => inner.uses),
    ];
  }

  get decimals(): string[] {
    const grouped = (this.apply?.mentions ?? []).filter(
      ({ path }) => this.memberAt(path)?.type === 'Decimal',
    );
    return [
      ...[...decimalsOf(this.rowShape), ...grouped.map(({ path }) => path.join('.'))].map((path) =>
        [...this.path, path].join('.'),
      ),
      ...[...this.expand.values()].flatMap((inner) => inner.decimals),
    ];
  }

  private memberAt(path: string[]): Member | undefined {
    const root = { shape: this.shape } as Member | undefined;
    return path.reduce((member, name) => member?.shape?.members.get(name), root);
  }

  private set(option: string, tokens: Token[], argument: string): void {
    if (option === 'select' || option === 'expand') {
      const add = (item: Token[]): void =>
        option === 'select' ? this.addSelected(item, argument) : this.addExpanded(item);
      return split(tokens, ',').forEach(add);
    }
    if (this[option as 'filter'] || this.extent.has(option)) {
      throw invalid(`expand: ${this.path.join('/')} has $${option} twice.`);
    }
    if (option === 'filter' || option === 'orderby' || option === 'apply') {
      const context = { isApply: option === 'apply', aliases: this.apply?.aliases };
      this[option] = new Expression(argument, tokens, this.shape, context);
    } else if (/^(\d+|true|false)$/.test(textOf(tokens))) this.extent.set(option, textOf(tokens));
    else throw invalid(`expand: $${option} cannot be ${textOf(tokens).slice(0, 40)}.`);
  }

  /** `supplier/name` expands the supplier, since it would otherwise be left out without a sign. */
  private addSelected(item: Token[], argument: string): void {
    const [name = '', ...rest] = textOf(item).split('/');
    if (name === '*' && rest.length === 0) return void this.select.push(name);
    const member = memberNamed(argument, this.rowShape, name);
    if (isNavigation(member)) {
      const inner = this.expansionOf(name);
      return rest.length > 0 ? inner.addSelected(item.slice(2), argument) : undefined;
    }
    rest.reduce((outer, step) => memberNamed(argument, outer.shape ?? this.shape, step), member);
    this.select.push(name);
  }

  private addExpanded([first, next, ...rest]: Token[]): void {
    if (first?.text === '*' && !next) {
      return navigationsOf(this.shape).forEach(({ name }) => this.expansionOf(name));
    }
    const inner = this.expansionOf(first?.text ?? '');
    if (!next) return;
    if (next.text === '/') return inner.addExpanded(rest);
    if (next.text !== '(' || rest.pop()?.text !== ')') {
      throw invalid('expand must look like items($select=price;$expand=order),supplier.');
    }
    for (const [name, equals, ...value] of split(rest, ';')) {
      const option = name?.text.replace(/^\$/, '') ?? '';
      if (!NESTED_OPTIONS.includes(option) || equals?.text !== '=') {
        throw invalid(`expand: an expansion takes $${NESTED_OPTIONS.join('=, $')}=.`);
      }
      inner.set(option, value, 'expand');
    }
  }

  private expansionOf(name: string): Query {
    const member = this.shape.members.get(name);
    if (!isNavigation(member)) {
      const names = navigationsOf(this.shape).map((one) => one.name);
      throw invalid(
        `expand: "${name}" is not one of these relations: ${names.join(', ') || 'none'}.`,
      );
    }
    if (this.path.length >= MAX_EXPANSIONS) throw invalid(`expand may go ${MAX_EXPANSIONS} deep.`);
    const inner = this.expand.get(name) ?? new Query(member.shape, [...this.path, name]);
    this.expand.set(name, inner);
    return inner;
  }
}

export function decimalsOf(shape: Shape): string[] {
  return leavesOf(shape).flatMap(([path, { type }]) => (type === 'Decimal' ? path.join('.') : []));
}

function optionText(option: string, value: Json = null): string | undefined {
  const parts = value === null ? [] : [value].flat();
  const takesList = ['select', 'expand', 'orderby'].includes(option);
  if (parts.some((part) => typeof part !== 'string') || (Array.isArray(value) && !takesList)) {
    throw invalid(`${option} must be text${takesList ? ', or a list of texts' : ''}.`);
  }
  return parts.map(scalarText).join(',').trim() || undefined;
}
