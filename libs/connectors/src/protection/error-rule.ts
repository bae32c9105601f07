import { BxError, type Json, messageOf } from '@bx/contract';
import { compileExpression } from '@bx/policy';

/** Compiles `errorWhen`, which finds the errors that arrive inside a successful answer. */
export function compileErrorRule(source: string | undefined): (body: Json) => boolean {
  if (!source) return () => false;
  try {
    const evaluate = compileExpression(source, ['body']);
    return (body) => {
      try {
        return evaluate({ body }) === true;
      } catch {
        return false; // Most good answers lack the field that the rule names.
      }
    };
  } catch (cause) {
    throw new BxError('invalid_config', `errorWhen: ${messageOf(cause)}`, { cause });
  }
}
