import { fromCaller } from './errors.js';
import { request } from './transport.js';

interface Options {
  choices?: unknown[];
  /** A JSON Schema that the answer must fit. */
  schema?: object;
}

/** Resolves to the person's answer. */
export function ask(
  question: string | (Options & { question: string }),
  options?: Options | unknown[],
): Promise<unknown> {
  const asked = typeof question === 'object' ? question : { question };
  const rest = Array.isArray(options) ? { choices: options } : options;
  return fromCaller(async () => request('bx.ask', { ...asked, ...rest }));
}
