import { BxError } from '../../../sdk-stubs/javascript/errors.js';
import type { Thrown } from './bridge.js';
import { describeError, inspect } from './inspect.js';

const MAX_MESSAGE_CHARS = 5000;

export function describeThrown(thrown: unknown): Thrown {
  try {
    const isError = thrown instanceof Error;
    const message = isError ? describeError(thrown) : `Uncaught ${inspect(thrown)}`;
    return {
      message: message.slice(0, MAX_MESSAGE_CHARS).toWellFormed(),
      stack: isError ? String(thrown.stack) : '',
      code: thrown instanceof BxError ? String(thrown.code) : undefined,
    };
  } catch {
    return { message: 'The cell threw a value that cannot be shown.', stack: '' };
  }
}
