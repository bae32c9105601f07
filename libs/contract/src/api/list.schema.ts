import { z } from 'zod';

/** Clients that fill in a template send `cursor=` for the first page. */
const emptyAsAbsent = (value: unknown): unknown => (value === '' ? undefined : value);

export const listQuerySchema = z.strictObject({
  limit: z.preprocess(emptyAsAbsent, z.coerce.number().int().min(1).max(1000).default(100)),
  cursor: z.preprocess(
    emptyAsAbsent,
    z
      .string()
      .regex(/^\d{1,15}$/, 'is not a nextCursor from an earlier page')
      .optional(),
  ),
});
export type ListQuery = z.infer<typeof listQuerySchema>;

export interface List<T> {
  items: T[];
  nextCursor: string | null;
}

/** A page of a list that is already in memory. */
export function pageOf<T>(all: T[], { cursor, limit }: ListQuery): List<T> {
  const start = Number(cursor ?? 0);
  const end = start + limit;
  return { items: all.slice(start, end), nextCursor: end < all.length ? String(end) : null };
}

export function listOf<T>(item: z.ZodType<T>): z.ZodType<List<T>> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

/** Makes a page from rows fetched with `limit + 1`; the extra row only proves there are more. */
export function toList<Row extends { seq: number }, T>(
  rows: Row[],
  limit: number,
  present: (row: Row) => T,
): List<T> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(present), nextCursor: last ? String(last.seq) : null };
}

/** A page of the rows that `show` does not leave out. Its cursor says nothing of the others. */
export async function listShown<Row extends { seq: number }, T>(
  page: ListQuery,
  fetch: (cursor: string | undefined) => Promise<Row[]>,
  show: (row: Row) => Promise<T | undefined> | T | undefined,
): Promise<List<T>> {
  const shown: { seq: number; item: T }[] = [];
  for (let { cursor } = page; shown.length <= page.limit;) {
    const rows = await fetch(cursor);
    for (const row of rows) {
      const item = await show(row);
      if (item) shown.push({ seq: row.seq, item });
    }
    if (rows.length <= page.limit) break;
    cursor = String(rows.at(-1)?.seq);
  }
  return toList(shown, page.limit, ({ item }) => item);
}
