const BYTEA_OID = 17;
const NULL_LENGTH = -1;

/** Postgres's binary form of bytea[]. The driver would send the text form, at twice the size. */
export function binaryArray(items: (Buffer | null)[]): Buffer {
  const [dimensions, hasNulls, lowerBound] = [1, Number(items.includes(null)), 1];
  const header = [dimensions, hasNulls, BYTEA_OID, items.length, lowerBound];
  const size = items.reduce((sum, item) => sum + 4 + (item?.length ?? 0), 4 * header.length);
  const array = Buffer.allocUnsafe(size);
  let at = header.reduce((offset, value) => array.writeInt32BE(value, offset), 0);
  for (const item of items) {
    at = array.writeInt32BE(item?.length ?? NULL_LENGTH, at);
    at += item?.copy(array, at) ?? 0;
  }
  return array;
}
