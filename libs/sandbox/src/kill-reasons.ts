import type { Failure } from '@bx/contract';
import type { Runtime } from './sandbox.js';

export const MAX_TASKS = 64;
export const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

export type KillReason =
  | 'timeout'
  | 'wall_time'
  | 'out_of_memory'
  | 'stack_overflow'
  | 'stalled'
  | 'process_limit'
  | 'output_limit'
  | 'cancelled'
  | 'sandbox_crashed';

interface Limits {
  runtime: Runtime;
  timeoutMs: number;
  wallTimeMs: number;
  memoryMb: number;
}

const USE_LESS_MEMORY =
  'Fetch fewer rows with filters, keep only the columns you need, and avoid large cross joins.';

const USE_LESS_TIME: Record<Runtime, string> = {
  python:
    'Vectorise: replace loops over rows with pandas, numpy or polars operations on whole columns, and check that every loop ends.',
  javascript:
    'Check that every loop ends, that timers are short, and that no regular expression backtracks without end. Heavy computation is faster in Python.',
};

export function describeKill(reason: KillReason, limits: Limits): Failure {
  const { cause, ...rest } = explain(reason, limits);
  return {
    ...rest,
    message: `${cause} The session is as the previous cell left it.`,
  };
}

/** An allocation that was refused raises in the cell, and the sandbox lives on. */
export function describeRefusedAllocation(error: Failure, { memoryMb }: Limits): Failure {
  return {
    ...error,
    message: `${error.message}. The memory limit is ${memoryMb} MB. The session's variables are kept.`,
    hints: [USE_LESS_MEMORY],
  };
}

/** Why a snapshot or a restore was stopped. */
export function describeStoppedTransfer(
  reason: KillReason,
  { timeoutMs, memoryMb }: Pick<Limits, 'timeoutMs' | 'memoryMb'>,
): string {
  switch (reason) {
    case 'timeout':
      return `It took more than ${timeoutMs / 1000} s.`;
    case 'out_of_memory':
      return `It went over the memory limit of ${memoryMb} MB.`;
    case 'process_limit':
      return `It started more than ${MAX_TASKS} processes and threads.`;
    case 'cancelled':
      return 'The sandbox was stopped.';
    default:
      return 'The interpreter exited or broke its protocol.';
  }
}

function explain(
  reason: KillReason,
  { runtime, timeoutMs, wallTimeMs, memoryMb }: Limits,
): { code: string; cause: string; hints?: string[] } {
  switch (reason) {
    case 'timeout':
      return {
        code: reason,
        cause: `The cell used its ${timeoutMs / 1000} s of time.`,
        hints: [USE_LESS_TIME[runtime]],
      };
    case 'wall_time':
      return {
        code: 'timeout',
        cause: `The cell ran for ${wallTimeMs / 1000} s, waiting on calls included.`,
        hints: ['Make fewer calls: fetch one filtered list instead of one record at a time.'],
      };
    case 'out_of_memory':
      return {
        code: reason,
        cause: `The cell went over the memory limit of ${memoryMb} MB.`,
        hints: [USE_LESS_MEMORY],
      };
    case 'stack_overflow':
      return {
        code: 'runtime_error',
        cause: 'RangeError: Maximum call stack size exceeded.',
        hints: ['Check that the recursion ends, or use a loop instead.'],
      };
    case 'stalled':
      return {
        code: 'timeout',
        cause: 'The cell awaits a promise that can never settle: no call or timer is pending.',
        hints: ['Check that every path through a `new Promise` calls resolve or reject.'],
      };
    case 'process_limit':
      return {
        code: reason,
        cause: `The cell started more than ${MAX_TASKS} processes and threads.`,
      };
    case 'output_limit':
      return {
        code: reason,
        cause: `The cell printed more than ${MAX_OUTPUT_BYTES / 2 ** 20} MB.`,
        hints: ['Print a summary, not every row.'],
      };
    case 'cancelled':
      return { code: reason, cause: 'The cell was cancelled.' };
    case 'sandbox_crashed':
      return {
        code: reason,
        cause: 'The interpreter exited or broke its protocol during the cell.',
      };
  }
}
