import { type Json, type JsonObject, parseJson, scalarText } from '@bx/contract';
import { plainName } from '../../field-names.js';
import { connectorOf, declaredPaths, type Operation, requiredNames } from '../../operation.js';
import type { RecordKind } from '../kinds/record-kind.js';
import { isBareId } from '../kinds/vocabulary.js';
import { listsField, type ViaRule } from '../row-rule.js';
import type { ParentRead } from './parent-records.js';

/** These shape one operation's reply, and do not say which company or site is meant. */
const SHAPING = /^(select|expand|fields|include|filter|orderby|sort|format|if.*)$/;

/** How a `via` rule gets from one operation's arguments and rows to their parents. */
export class ParentLink {
  /** The argument that has the parent's id because of where it stands: `/orders/{id}/lines`. */
  readonly pathArgument: string | undefined;
  private readonly key: string | undefined;

  constructor(
    readonly rule: ViaRule,
    private readonly child: Operation,
    readonly parent: Operation | undefined,
    private readonly parentKind: RecordKind,
  ) {
    this.key = parent && keyArgumentOf(parent, rule);
    this.pathArgument = parent && argumentUnder(parent, child);
  }

  get isWrite(): boolean {
    return this.child.effect === 'write';
  }

  /** Why the rule cannot work for this operation, as far as the catalog shows. */
  get problem(): string | undefined {
    const { field, operation, argument } = this.rule.via;
    if (this.parent?.effect !== 'read') return `${operation} is not a read that is available`;
    if (!this.key) {
      return argument
        ? `${operation} has no argument ${argument}`
        : `it is not clear which argument of ${operation} takes the id. Name it as \`argument\` under \`via\``;
    }
    const { name, effect, parameters = [] } = this.child;
    const returned = declaredPaths(this.child);
    const names = [...returned, ...parameters.map((one) => one.name)].map(plainName);
    const isAbsent = !this.pathArgument && !names.some((one) => one.endsWith(plainName(field)));
    return effect === 'read' && returned.length > 0 && isAbsent
      ? `${name} has no argument or field ${field}`
      : undefined;
  }

  /** True for any argument that holds such an id, as `into_order_id` does. */
  holdsId(name: string): boolean {
    const isIgnored = listsField(this.rule, 'ignore', name);
    return !isIgnored && this.parentKind.heldBy(connectorOf(this.child.name), name) === 'id';
  }

  /** `beside` has the parent's other arguments, such as its company, under the same names. */
  readOf(id: Json, beside: JsonObject): ParentRead {
    const given = new Map(Object.entries(beside).map(([name, value]) => [plainName(name), value]));
    const args: JsonObject = {};
    for (const { name, type = '', required } of this.parent?.parameters ?? []) {
      const isShared = required || (!this.parent?.returns?.list && !SHAPING.test(plainName(name)));
      const value = name === this.key ? id : isShared ? given.get(plainName(name)) : undefined;
      if (value !== undefined && value !== null) args[name] = asType(value, type);
    }
    return { operation: this.rule.via.operation, args };
  }
}

function keyArgumentOf(parent: Operation, { via }: ViaRule): string | undefined {
  const all = (parent.parameters ?? []).map(({ name }) => name);
  const named = (wanted = ''): string | undefined =>
    all.find((name) => plainName(name) === plainName(wanted));
  if (via.argument) return named(via.argument);
  const required = requiredNames(parent);
  const only = required.length === 1 ? required[0] : undefined;
  return named(parametersIn(parent.path).at(-1)) ?? named(via.field) ?? only ?? all.find(isBareId);
}

export function argumentUnder(parent: Operation, child: Operation): string | undefined {
  const [above, below] = [parent, child].map(
    ({ path = '' }) => `${path.replace(/\{[^}]*\}/g, '{}').replace(/\/$/, '')}/`,
  ) as [string, string];
  if (!above.includes('{}') || !below.startsWith(above)) return undefined;
  return parametersIn(child.path)[parametersIn(parent.path).length - 1];
}

function parametersIn(path = ''): string[] {
  return [...path.matchAll(/\{([^}]+)\}/g)].map(([, name = '']) => name);
}

/** One system may give an id as a number here and as text there, and pandas makes 7 into 7.0. */
function asType(value: Json, type: string): Json {
  const text = typeof value === 'string' ? value : scalarText(value).replace(/(\.0+|E0)+$/, '');
  if (type.startsWith('str')) return text;
  const isWanted = type.startsWith('int') || typeof value !== 'string';
  return isWanted && /^(0|-?[1-9]\d*)$/.test(text) ? parseJson(text) : value;
}
