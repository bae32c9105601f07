import { isJsonObject, isRawNumber, type Json, parseJson } from '@bx/contract';
import { Environment } from '@marcbachmann/cel-js';

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

export type Expression<Name extends string> = (values: Record<Name, Json>) => Json;

/** Compiles CEL over the named variables. Throws if it is not valid. */
export function compileExpression<Name extends string>(
  source: string,
  names: Name[],
): Expression<Name> {
  const environment = new Environment();
  for (const name of names) environment.registerVariable(name, 'dyn');
  // JSON has one kind of number, so `args.price * 2` must work although CEL has two.
  for (const [symbol, apply] of Object.entries(ARITHMETIC)) {
    const mixed = (a: unknown, b: unknown): number => apply(Number(a), Number(b));
    environment.registerOperator(`double ${symbol} int: double`, mixed);
    environment.registerOperator(`int ${symbol} double: double`, mixed);
  }
  const evaluate = environment.parse(source);
  const { valid, error } = evaluate.check();
  if (!valid) throw new Error(error?.message.split('\n')[0]);

  return (values) => {
    const result: unknown = evaluate(toCel(values) as Record<string, unknown>);
    return typeof result === 'bigint' ? parseJson(String(result)) : (result as Json);
  };
}

function toCel(value: Json): unknown {
  if (isRawNumber(value)) {
    return /^-?\d+$/.test(value.rawJSON) ? BigInt(value.rawJSON) : Number(value.rawJSON);
  }
  if (Array.isArray(value)) return value.map(toCel);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, toCel(item)]));
}
