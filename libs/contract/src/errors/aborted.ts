/** A reason for an abort that happens on every request. Left to itself, each would build a stack. */
export const ABORTED = new DOMException('This operation was aborted', 'AbortError');
