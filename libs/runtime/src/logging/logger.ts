import { BxError } from '@bx/contract';
import { destination, type LogFn, pino, stdTimeFunctions } from 'pino';
import { currentTraceId } from '../tracing/spans.js';

/** What bx uses of pino's logger. It is a class so that it can be injected by its type. */
export abstract class Logger {
  abstract debug: LogFn;
  abstract info: LogFn;
  abstract warn: LogFn;
  abstract error: LogFn;
  abstract child(fields: object): Logger;
}

const MAX_MESSAGE_CHARS = 500;

/** JSON lines on standard error. Log ids and causes; never code, arguments, results or secrets. */
export function createLogger(level: string): Logger {
  return pino(
    {
      level,
      base: undefined,
      mixin: () => ({ traceId: currentTraceId() }),
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    destination({ fd: 2, sync: true }),
  );
}

/** Libraries attach requests and rows to their errors, so only these fields are logged. */
export function loggable(error: unknown): { code?: string; error: string } {
  if (error instanceof BxError) return { code: error.code, error: error.message };
  if (!(error instanceof Error)) return { error: withoutValues(String(error)) };

  const { name, message, stack = '', code } = error as NodeJS.ErrnoException;
  const frames = stack.replace(message, '').match(/^ +at .*$/gm) ?? [];
  return {
    code: typeof code === 'string' ? code : undefined,
    error: [`${name}: ${withoutValues(message)}`, ...frames].join('\n'),
  };
}

/** A parser or a database quotes the input that it could not take, and an address can hold a key. */
function withoutValues(message: string): string {
  return message
    .slice(0, MAX_MESSAGE_CHARS)
    .replace(/(?<!\w)["'`{[].*/s, '…')
    .replace(/(\w:\/\/)(?:[^\s/]*@)?([^\s/?]*)\S*/g, '$1$2');
}
