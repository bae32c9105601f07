import type { Approval } from '@bx/api';
import { revealHidden } from '../ui/reveal-hidden.js';

/** A change set goes by what its code said it is for; any other request by its operation. */
export function requestTitle({ reason, operation }: Approval): string {
  return revealHidden(reason?.trim() || operation);
}
