import { z } from 'zod';
import { DAY_MS, flag, section, whole } from './scalars.schema.js';

const javascriptSchema = z.strictObject({
  timeoutMs: whole(50, DAY_MS)
    .default(5000)
    .describe('Timers count, and waiting for a call does not'),
  memoryMb: whole(2, 1536)
    .default(64)
    .describe('The heap, and also the arguments of all calls that wait at once'),
  stackKb: whole(64, 512).default(512).describe('512 allows about 2,000 nested calls'),
  maxCalls: whole(0, 1_000_000).optional().describe("By default the agent's own `maxCalls`"),
  captureConsole: flag.default(true).describe('Keeps what `console` prints'),
});

export const limitsSchema = z.strictObject({
  timeoutMs: whole(50, DAY_MS)
    .default(15_000)
    .describe("A cell's own time: CPU time, or elapsed time less waiting on the proxy"),
  wallTimeMs: whole(50, DAY_MS)
    .default(600_000)
    .describe("A cell's elapsed time since it began, or last waited for a person or a subagent"),
  memoryMb: whole(32, 1_048_576).default(512).describe("A session's memory"),
  maxCalls: whole(0, 1_000_000)
    .default(256)
    .describe('Calls in a cell. Refused calls and subagents count; pages and single writes do not'),
  maxRows: whole(1, 100_000_000).default(1_000_000).describe('Rows in one call, before row rules'),
  maxChanges: whole(1, 100_000)
    .default(10_000)
    .describe('Writes in one change set or `.map`, and single writes in a cell'),
  maxSnapshotMb: whole(0, 1_048_576)
    .default(256)
    .describe('A larger session gets no snapshot, and is restored by replay'),
  maxResultChars: whole(100, 1_000_000)
    .default(4000)
    .describe("How much of a cell's result the model sees"),
  maxRepairs: whole(0, 100).default(3).describe('Failed repairs in a row'),
  maxSteps: whole(1, 1000).default(20).describe('Model turns in a run'),
  maxTokens: whole(1, 1_000_000_000)
    .default(500_000)
    .describe('Tokens in a run, checked before each turn; estimated if the server reports none'),
  runTimeMs: whole(50, DAY_MS)
    .default(900_000)
    .describe(
      "A run's elapsed time. Waiting for subagents counts, and waiting for people does not",
    ),
  inputTimeMs: whole(100, 365 * DAY_MS)
    .default(DAY_MS)
    .describe("How long a question, or a call of the caller's tool, waits for its answer"),
  javascript: section(javascriptSchema).describe(
    'What JavaScript and TypeScript cells get in place of the above',
  ),
});
export type Limits = z.infer<typeof limitsSchema>;

/** The time, memory and calls that a cell in this language has. */
export function limitsFor(limits: Limits, language: string): Limits {
  if (language === 'python') return limits;
  const { timeoutMs, memoryMb, maxCalls = limits.maxCalls } = limits.javascript;
  return { ...limits, timeoutMs, memoryMb, maxCalls };
}
