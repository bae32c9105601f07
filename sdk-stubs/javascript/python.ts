// `await bx.python.double(21)`: the functions that the session's Python cells defined.

import { ChangeSet } from './changes.js';
import { pack, unpack } from './crossing-values.js';
import { BxError, fromCaller } from './errors.js';
import { INSPECT, namespace } from './operations.js';

export interface Call {
  name: string;
  arguments: string;
  /** A change set is open, so the function's writes come back in the answer, unsent. */
  collects: boolean;
}

export interface Answer {
  value?: string;
  /** `facts` are the status and details of a failed call. */
  error?: { code: string; message: string; facts?: string };
  writes?: string[];
}

let send: (call: Call) => Promise<Answer>;

export function sendCallsTo(kernel: typeof send): void {
  send = kernel;
}

async function call(name: string, args: unknown[]): Promise<unknown> {
  const changes = ChangeSet.current;
  const answer = send({ name, arguments: pack(args), collects: !!changes });
  changes?.add(answer.then(({ writes = [] }) => writes));

  const { value = 'null', error } = await answer;
  if (!error) return unpack(value);
  const [status, details] = unpack(error.facts ?? '[null, {}]') as [number | null, object];
  const failure = new BxError(error.code, error.message);
  throw Object.assign(failure, { status: status ?? undefined, details });
}

export const python = namespace(
  { [INSPECT]: () => '[bx.python: call a function that a Python cell defined]' },
  (name) =>
    (...args: unknown[]) =>
      fromCaller(() => call(name, args)),
);
