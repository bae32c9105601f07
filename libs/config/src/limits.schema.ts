import { z } from 'zod';
import { DAY_MS, whole } from './scalars.schema.js';

export const limitsSchema = z.strictObject({
  timeoutMs: whole(50, DAY_MS).default(15_000),
  wallTimeMs: whole(50, DAY_MS).default(600_000),
  memoryMb: whole(32, 1_048_576).default(512),
  maxCalls: whole(0, 1_000_000).default(256),
  maxRows: whole(1, 100_000_000).default(1_000_000),
  maxChanges: whole(1, 100_000).default(1000),
  maxSnapshotMb: whole(0, 1_048_576).default(256),
  maxResultChars: whole(100, 1_000_000).default(4000),
  maxRepairs: whole(0, 100).default(3),
  maxSteps: whole(1, 1000).default(20),
  maxTokens: whole(1, 1_000_000_000).default(500_000),
  runTimeMs: whole(50, DAY_MS).default(900_000),
});
export type Limits = z.infer<typeof limitsSchema>;
