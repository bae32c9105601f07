import type { TenantConfig } from '@bx/config';
import { BxError, isJsonObject, type Json, type JsonObject, messageOf } from '@bx/contract';
import { compileExpression, type Expression } from '@bx/policy';

type Source = 'args' | 'result' | 'before';
export type Sources = Record<Source, Json>;

const NAMES_RESULT = /(?<![.\w'"])result\b/;

/** What a connector's `undo` says of one write. */
export interface DeclaredInverse {
  operation: string;
  needsResult: boolean;
  /** Nothing if a value that it names is missing. */
  argsOf: (sources: Sources, options?: { withoutResult?: boolean }) => JsonObject | undefined;
}

/** By the write's full name. Null says that it cannot be undone. Throws for CEL that is not valid. */
export function compileInverses({ connectors }: TenantConfig): Map<string, DeclaredInverse | null> {
  const inverses = new Map<string, DeclaredInverse | null>();
  for (const [connector, { undo }] of connectors) {
    for (const [write, inverse] of undo) {
      const place = `connectors.${connector}.undo.${write}`;
      const all = Object.entries(inverse?.arguments ?? {}).map(([name, source]) => {
        return { name, evaluate: compile(place, source), needsResult: NAMES_RESULT.test(source) };
      });
      const argsOf: DeclaredInverse['argsOf'] = (sources, { withoutResult = false } = {}) => {
        const wanted = all.filter(({ needsResult }) => !(needsResult && withoutResult));
        try {
          return Object.fromEntries(wanted.map(({ name, evaluate }) => [name, evaluate(sources)]));
        } catch {
          return undefined;
        }
      };
      const operation = `${connector}.${inverse?.operation}`;
      const needsResult = all.some((one) => one.needsResult);
      inverses.set(`${connector}.${write}`, inverse && { operation, needsResult, argsOf });
    }
  }
  return inverses;
}

function compile(place: string, source: string): Expression<Source> {
  try {
    const evaluate = compileExpression<Source>(source, ['args', 'result', 'before']);
    if (!/^(args|result|before)(\.\w+)*$/.test(source)) return evaluate;
    // CEL would round a long decimal that is only being passed on.
    return (values) => source.split('.').reduce<Json>(memberOf, values);
  } catch (cause) {
    throw new BxError('invalid_config', `${place}: ${messageOf(cause)}`, { cause });
  }
}

function memberOf(value: Json, name: string): Json {
  if (isJsonObject(value) && Object.hasOwn(value, name)) return value[name] as Json;
  throw new Error(`There is no ${name}`);
}
