import { fromCaller, invalid } from './errors.js';
import { request } from './transport.js';
import { isRecord } from './wire.js';

export interface Task {
  description: string;
  /** The agent that does the work. */
  subagentType?: string;
  /** A JSON Schema, which makes the answer a value instead of text. */
  responseSchema?: object;
}

/** Each name on the socket, with LangChain's spellings and Python's. */
const SPELLINGS = {
  description: ['description'],
  agent: ['subagentType', 'subagent_type', 'agent'],
  schema: ['responseSchema', 'response_schema', 'schema'],
};

function run(given: Task | string, options?: Omit<Task, 'description'>): Promise<unknown> {
  return fromCaller(async () => {
    const params = toParams(typeof given === 'string' ? { ...options, description: given } : given);
    return request('bx.task.run', params);
  });
}

function toParams(given: unknown): object {
  const usage = 'task takes { description, subagentType, responseSchema }';
  if (!isRecord(given)) throw invalid(usage);
  const known = Object.values(SPELLINGS).flat();
  const unknown = Object.keys(given).filter((key) => !known.includes(key));
  if (unknown.length > 0) throw invalid(`${usage}, and not ${unknown.join(', ')}`);

  return Object.fromEntries(
    Object.entries(SPELLINGS).map(([name, keys]) => [
      name,
      keys.map((key) => given[key]).find((value) => value !== undefined && value !== null),
    ]),
  );
}

/** Starts a run of another agent, and resolves to its answer. */
export const task = Object.assign(run, {
  map: (all: Iterable<Task | string>, options?: Omit<Task, 'description'>): Promise<unknown[]> =>
    Promise.all(
      Array.from(all, (one) =>
        run(typeof one === 'string' ? one : { ...options, ...one }, options),
      ),
    ),
});
