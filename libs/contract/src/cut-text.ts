export function cutMark(missingBytes: number): string {
  return `\n[… ${missingBytes} bytes cut …]\n`;
}

/** All of a text that fits, or else its head and its tail, parted between characters. */
export function endsOf(text: string, maxChars: number): [string] | [head: string, tail: string] {
  if (text.length <= maxChars) return [text];
  const half = Math.max(1, Math.floor(maxChars / 2) - 20);
  return [text.slice(0, half).replace(/\p{Cs}$/u, ''), text.slice(-half).replace(/^\p{Cs}/u, '')];
}

/** Shortens text, and says how much is left out. `bytes` is its size before any earlier cut. */
export function cutText(text: string, maxChars: number, bytes = Buffer.byteLength(text)): string {
  const ends = endsOf(text, maxChars);
  return ends.join(cutMark(bytes - Buffer.byteLength(ends.join(''))));
}
