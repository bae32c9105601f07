import { z } from 'zod';
import { DAY_MS, flag, section, whole } from './scalars.schema.js';

const javascriptSchema = z.strictObject({
  timeoutMs: whole(50, DAY_MS).default(5000),
  /** WebAssembly addresses no more than 2 GB comfortably. */
  memoryMb: whole(2, 1536).default(64),
  stackKb: whole(64, 512).default(512),
  /** The agent's own `maxCalls`, if left out. */
  maxCalls: whole(0, 1_000_000).optional(),
  captureConsole: flag.default(true),
});

export const limitsSchema = z.strictObject({
  timeoutMs: whole(50, DAY_MS).default(15_000),
  wallTimeMs: whole(50, DAY_MS).default(600_000),
  memoryMb: whole(32, 1_048_576).default(512),
  maxCalls: whole(0, 1_000_000).default(256),
  maxRows: whole(1, 100_000_000).default(1_000_000),
  maxChanges: whole(1, 100_000).default(10_000),
  maxSnapshotMb: whole(0, 1_048_576).default(256),
  maxResultChars: whole(100, 1_000_000).default(4000),
  maxRepairs: whole(0, 100).default(3),
  maxSteps: whole(1, 1000).default(20),
  maxTokens: whole(1, 1_000_000_000).default(500_000),
  runTimeMs: whole(50, DAY_MS).default(900_000),
  javascript: section(javascriptSchema),
});
export type Limits = z.infer<typeof limitsSchema>;

/** The time, memory and calls that a cell in this language has. */
export function limitsFor(limits: Limits, language: string): Limits {
  if (language === 'python') return limits;
  const { timeoutMs, memoryMb, maxCalls = limits.maxCalls } = limits.javascript;
  return { ...limits, timeoutMs, memoryMb, maxCalls };
}
