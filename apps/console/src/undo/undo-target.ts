/** The run or the cell whose writes are to be undone. */
export interface Target {
  kind: 'run' | 'cell';
  id: string;
}

const UNDO_CALL =
  /^(?:await )?bx\.call\("changes", \{"undo": \{"kind": "(cell|run)", "id": "([\w-]+)"\}\}\)$/;

/** Nothing, unless this is the code that bx writes for an undo. */
export function undoTargetIn(code = ''): Target | undefined {
  const [, kind, id] = UNDO_CALL.exec(code) ?? [];
  return id ? { kind: kind as Target['kind'], id } : undefined;
}
