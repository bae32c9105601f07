import type { Statement } from './connection.js';

/** Around a lone value: the file header, the row's field count and the value's length; the end mark. */
const [BYTES_BEFORE, BYTES_AFTER] = [19 + 2 + 4, 2];

/**
 * Fetches one bytea through binary COPY, or an empty buffer if there is no row. An ordinary query
 * would send it as hex, which takes over twice as long. COPY takes no parameters.
 */
export async function copyBytes(
  send: (statement: Statement) => Promise<unknown>,
  select: string,
): Promise<Buffer> {
  const parts: Buffer[] = [];
  await send({
    text: `COPY (${select}) TO STDOUT (FORMAT binary)`,
    onCopyData: (chunk) => parts.push(Buffer.from(chunk)),
  });
  return Buffer.concat(parts).subarray(BYTES_BEFORE, -BYTES_AFTER);
}
