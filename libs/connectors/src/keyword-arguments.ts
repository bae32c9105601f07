import { signatureOf } from '@bx/catalog';
import { BxError, didYouMean, type JsonObject } from '@bx/contract';
import type { Operation } from '@bx/plugin';

/** `argument` is one that the operation does not take. */
export function refuseArguments(operation: Operation, problem: string, argument?: string): BxError {
  const message = `${problem} The signature is bx.${signatureOf(operation).slice(0, 1000)}`;
  const details = argument === undefined ? undefined : { argument: argument.slice(0, 100) };
  return new BxError('invalid_arguments', message, { details });
}

/** A misspelt filter that was ignored would widen the result without a sign. */
export function checkArgumentNames(operation: Operation, args: JsonObject): void {
  const known = operation.parameters.map(({ name }) => name);
  const unknown = Object.keys(args).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const problem = `There is no argument "${unknown.slice(0, 100)}".${didYouMean(unknown, known)}`;
  throw refuseArguments(operation, problem, unknown);
}
