/** A text's letters and digits alone, in one case, each with the part of the text that it is. */
export interface Letters {
  letters: string;
  starts: number[];
  ends: number[];
}

/** One character in URL encoding, in a JSON escape, or as itself. */
const CHARACTER =
  /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}|\\u[\da-f]{4}|\\[nrt]|[\p{L}\p{N}]/giu;
const DISGUISED = /[%\\\u0080-\uffff]/;
const UNCHANGED = /^[a-z\d\u4e00-\u9fff]$/;

export function lettersOf(text: string): Letters {
  if (!DISGUISED.test(text)) return asciiLettersOf(text);
  const result: Letters = { letters: '', starts: [], ends: [] };
  for (const { 0: written, index } of text.matchAll(CHARACTER)) {
    const letters = folded(written);
    result.letters += letters;
    for (let count = 0; count < letters.length; count++) {
      result.starts.push(index);
      result.ends.push(index + written.length);
    }
  }
  return result;
}

function asciiLettersOf(text: string): Letters {
  const lower = text.toLowerCase();
  const result: Letters = { letters: lower.replace(/[^a-z\d]+/g, ''), starts: [], ends: [] };
  for (let at = 0; at < lower.length; at++) {
    if (lower.charCodeAt(at) !== result.letters.charCodeAt(result.starts.length)) continue;
    result.starts.push(at);
    result.ends.push(at + 1);
  }
  return result;
}

function folded(written: string): string {
  if (UNCHANGED.test(written)) return written;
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
