import { hash } from 'node:crypto';
import { type Failure, isJsonObject, type Json } from '@bx/contract';

/** Two calls are the same call if these are equal. The order of keys makes no difference. */
export function matchKey(operation: string, args: Json): string {
  const sorted = (_key: string, value: unknown): unknown =>
    isJsonObject(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return hash('sha256', JSON.stringify([operation, args], sorted));
}

interface Output {
  stdout: string;
  value?: unknown;
  error?: Failure;
}

/**
 * What a replay must reproduce. Memory addresses differ between processes, and so does standard
 * error, where a warning appears only the first time.
 */
export function outputDigest({ stdout, value, error }: Output): Buffer {
  const text = JSON.stringify([stdout, value ?? null, error?.message ?? null]);
  return hash('sha256', text.replace(/ at 0x[\da-f]+/gi, ''), 'buffer');
}
