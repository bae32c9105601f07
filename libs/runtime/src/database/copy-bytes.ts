import pg from 'pg';

/** Around a lone value: the file header, the row's field count and the value's length; the end mark. */
const [BYTES_BEFORE, BYTES_AFTER] = [19 + 2 + 4, 2];

/**
 * Fetches one bytea through binary COPY, or an empty buffer if there is no row. An ordinary query
 * would send it as hex, which takes over twice as long. COPY takes no parameters.
 */
export function copyBytes(client: pg.PoolClient, select: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    const query = new pg.Query(`COPY (${select}) TO STDOUT (FORMAT binary)`, [], (error) => {
      if (error) reject(error);
      else resolve(Buffer.concat(parts).subarray(BYTES_BEFORE, -BYTES_AFTER));
    });
    // The driver reuses the chunk's memory.
    const handleCopyData = ({ chunk }: { chunk: Buffer }): number => parts.push(Buffer.from(chunk));
    client.query(Object.assign(query, { handleCopyData }));
  });
}
