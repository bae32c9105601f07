const BATCH_ROWS = 500;
const BATCH_BYTES = 8 * 1024 * 1024;

interface Connection {
  query(text: string, values?: unknown[]): Promise<unknown[]>;
}

/**
 * Goes through a table of any size in bounded memory. `select` gives each row's `ctid`, and as `bytes`
 * how much of it will be read. Rows that are written meanwhile do not come up again.
 *
 * Call it in a transaction. To commit on the way, use COMMIT AND CHAIN, so that a pooler never hands
 * on the server that has the cursor.
 */
export async function* addressBatches(
  connection: Connection,
  select: string,
  values?: unknown[],
): AsyncGenerator<string[]> {
  await connection.query(`DECLARE addresses NO SCROLL CURSOR WITH HOLD FOR ${select}`, values);
  for (let more = true; more;) {
    const rows = await connection.query(`FETCH ${BATCH_ROWS} FROM addresses`);
    let [batch, total]: [string[], number] = [[], 0];
    for (const { ctid, bytes } of rows as { ctid: string; bytes: number }[]) {
      batch.push(ctid);
      if ((total += bytes) < BATCH_BYTES) continue;
      yield batch;
      [batch, total] = [[], 0];
    }
    if (batch.length > 0) yield batch;
    more = rows.length === BATCH_ROWS;
  }
  await connection.query('CLOSE addresses');
}
