import type { Cell } from '@bx/contract';
import type { ReactNode } from 'react';
import { isOpen } from '../cells/progress.js';
import { useSession } from '../sessions/use-session.js';
import { UndoButton, wasMade } from './undo-button.js';

/** A cell does not say whose it is, so its session is asked, once there is something to undo. */
export function UndoCell({ cell }: { cell: Cell }): ReactNode {
  const { id, sessionId, status, changes } = cell;
  const isUndoable = !isOpen(status) && changes.some(wasMade);
  const subject = useSession(isUndoable ? sessionId : undefined).data?.subject;
  return isUndoable && <UndoButton kind="cell" {...{ id, subject, changes }} isSmall />;
}
