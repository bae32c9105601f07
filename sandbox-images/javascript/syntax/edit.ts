export interface Edit {
  start: number;
  end: number;
  text: string;
}

export function insert(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

/** No line moves, and edits at one place keep their order. */
export function apply(edits: Edit[], source: string): string {
  let text = '';
  let done = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    const lineBreaks = source.slice(edit.start, edit.end).replace(/[^\n]/g, '');
    text += source.slice(done, edit.start) + edit.text + lineBreaks;
    done = edit.end;
  }
  return text + source.slice(done);
}
