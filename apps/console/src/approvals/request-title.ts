import type { Approval } from '@bx/contract';
import { revealHidden } from '../ui/reveal-hidden.js';

/** A change set goes by what its code said it is for; any other request by its operation. */
export function requestTitle({ reason, operation, withheld }: Approval): string {
  return revealHidden((!withheld?.parts.includes('reason') && reason?.trim()) || operation);
}
