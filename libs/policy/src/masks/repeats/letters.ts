/** A text's letters and digits alone, in one case, each with the part of the text that it is. */
export interface Letters {
  letters: string;
  starts: number[];
  ends: number[];
}

/** One character in URL encoding, in a JSON escape, or as itself. */
const CHARACTER =
  /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}|\\u[\da-f]{4}|\\[nrt]|[\p{L}\p{N}]/giu;

export function lettersOf(text: string): Letters {
  const result: Letters = { letters: '', starts: [], ends: [] };
  for (const { 0: written, index } of text.matchAll(CHARACTER)) {
    const letters =
      written.length === 1 && written < '\x80' ? written.toLowerCase() : folded(written);
    result.letters += letters;
    for (let count = 0; count < letters.length; count++) {
      result.starts.push(index);
      result.ends.push(index + written.length);
    }
  }
  return result;
}

function folded(written: string): string {
  return unescaped(written)
    .toUpperCase()
    .toLowerCase()
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}]/gu, '');
}

function unescaped(written: string): string {
  if (written.startsWith('%')) return Buffer.from(written.replaceAll('%', ''), 'hex').toString();
  if (!written.startsWith('\\')) return written;
  return written.length > 2 ? String.fromCharCode(parseInt(written.slice(2), 16)) : '';
}
