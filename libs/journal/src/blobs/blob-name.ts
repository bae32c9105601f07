/** A piece of data that may be large, named by what it belongs to. */
export type BlobName =
  | { kind: 'upload'; id: string }
  | { kind: 'artifact'; id: string }
  | { kind: 'rows'; id: string; place: number }
  | { kind: 'snapshot'; id: string; place: number; cellId: string; sessionId: string };

/** A list's rows are written several chunks at a time. */
export type SingleBlobName = Exclude<BlobName, { kind: 'rows' }>;

/** What its seal is bound to. `BLOB_COLUMNS` says the same in SQL. */
export function placeOf(name: BlobName): string {
  switch (name.kind) {
    case 'upload':
      return `file ${name.id}`;
    case 'artifact':
      return `artifact ${name.id}`;
    case 'rows':
      return `chunk ${name.id} ${name.place}`;
    case 'snapshot':
      return `snapshot ${name.id} of ${name.cellId} ${name.place}`;
  }
}
