import type { Failure } from '@bx/api';
import type { cellClaims } from '@bx/store';

const WHY_GONE: Record<cellClaims.SandboxState, string> = {
  live: 'its sandbox or worker stopped',
  killed: 'an earlier cell was stopped',
  idle: 'it was idle and its sandbox was released',
};

/** What to tell the first cell of a new sandbox about the sandbox before it. */
export function noticesFor(previous: cellClaims.SandboxState | null): string[] {
  if (!previous) return [];
  return [`This session's earlier variables and files are gone, because ${WHY_GONE[previous]}.`];
}

/** Whoever repairs a failed cell must know which of its writes already went out. */
export function withContext(error: Failure, sentWrites: string[]): Failure {
  if (sentWrites.length === 0) return error;
  const counts = [...Map.groupBy(sentWrites, (name) => name)].map(
    ([name, writes]) => `${writes.length} × ${name}`,
  );
  const hint = `Before it failed, this cell sent these writes: ${counts.join(', ')}. Do not send them again.`;
  return { ...error, hints: [hint, ...(error.hints ?? [])] };
}
