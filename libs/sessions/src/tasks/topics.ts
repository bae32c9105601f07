/** Tells orchestrators that code has started a run. */
export function newTasksTopic(tenant: string): string {
  return `new-tasks-${tenant}`;
}

/** Tells the proxy that a run which this session started has ended. */
export function answersTopic(sessionId: string): string {
  return `answers-${sessionId}`;
}
