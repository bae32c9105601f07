/** Tells orchestrators that code has started a run. */
export function newTasksTopic(tenant: string): string {
  return `new-tasks-${tenant}`;
}

/** Tells the proxy that a run which this session started has ended. */
export function answersTopic(sessionId: string): string {
  return `answers-${sessionId}`;
}

/** Tells the worker that this session's cell waits for subagents, which may need its slot. */
export function awaitsTasksTopic(sessionId: string): string {
  return `awaits-tasks-${sessionId}`;
}
