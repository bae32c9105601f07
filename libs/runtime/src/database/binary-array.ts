const BYTEA_OID = 17;

/** Postgres's binary form of bytea[]. The driver would send the text form, at twice the size. */
export function binaryArray(items: Buffer[]): Buffer {
  const [dimensions, hasNulls, lowerBound] = [1, 0, 1];
  const header = [dimensions, hasNulls, BYTEA_OID, items.length, lowerBound];
  const size = items.reduce((sum, item) => sum + 4 + item.length, 4 * header.length);
  const array = Buffer.allocUnsafe(size);
  let at = header.reduce((offset, value) => array.writeInt32BE(value, offset), 0);
  for (const item of items) {
    at = array.writeInt32BE(item.length, at);
    at += item.copy(array, at);
  }
  return array;
}
