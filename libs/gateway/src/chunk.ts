import { type Json, toColumns, WrittenOnce } from '@bx/contract';

export const CHUNK_ROWS = 1000;

interface Form {
  /** The name of the payload's member, and of the notification. */
  name: 'rows' | 'columns';
  json: WrittenOnce;
}

/** Some of a list's rows. Only their text is kept, so that the rows are collected young. */
export interface Chunk {
  stored: Form;
  sent: Form;
}

export function chunkOf(rows: Json[], { takesColumns }: { takesColumns?: boolean }): Chunk {
  const asRows = (): Form => ({ name: 'rows', json: new WrittenOnce(rows) });
  const columns = toColumns(rows);
  const stored: Form = columns ? { name: 'columns', json: new WrittenOnce(columns) } : asRows();
  return { stored, sent: columns && !takesColumns ? asRows() : stored };
}
