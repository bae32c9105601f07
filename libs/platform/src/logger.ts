import { BxError } from '@bx/errors';
import { destination, type Logger, pino, stdTimeFunctions } from 'pino';

export type { Logger };

/** JSON lines on standard error. Log ids and causes; never code, arguments, results or secrets. */
export function createLogger(level: string): Logger {
  return pino(
    {
      level,
      base: undefined,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    destination({ fd: 2, sync: true }),
  );
}

/** Libraries attach requests and rows to their errors, so only these fields are logged. */
export function loggable(error: unknown): { code?: string; error: string } {
  if (error instanceof BxError) return { code: error.code, error: error.message };
  return { error: error instanceof Error ? (error.stack ?? error.message) : String(error) };
}
