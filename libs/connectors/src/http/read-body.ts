/** Stops reading at the limit, so that an endless answer costs no more than that. */
export async function readBody(
  body: AsyncIterable<Uint8Array>,
  maxBytes: number,
  tooLarge: () => Error,
  isEnd?: (chunk: Uint8Array) => boolean,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    if ((size += chunk.length) > maxBytes) throw tooLarge();
    chunks.push(chunk);
    if (isEnd?.(chunk)) break;
  }
  return Buffer.concat(chunks);
}
