import type { ScriptCell } from '@bx/contract';

export interface Token {
  kind: 'string' | 'number' | 'word' | 'mark';
  text: string;
  start: number;
  end: number;
}

const QUOTED = String.raw`"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'`;
const REST = [
  String.raw`(?<number>(?:\d|\.\d)(?:[eE][-+]\d|[\w.])*)`,
  String.raw`(?<word>[\p{ID_Start}_$][\p{ID_Continue}$]*)`,
  String.raw`[=!<>]=+|=>|[^\s]|\n`,
].join('|');

const PYTHON = new RegExp(
  String.raw`(?<comment>#.*)|(?<string>[rRbBfFuU]{0,2}(?:"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|${QUOTED}))|${REST}`,
  'gu',
);
const JAVASCRIPT = new RegExp(
  String.raw`(?<comment>//.*|/\*[^]*?\*/)|(?<string>\x60(?:\\[^]|[^\x60\\])*\x60|${QUOTED})|${REST}`,
  'gu',
);

/** Enough of a lexer to tell code from the text of its strings and comments. */
export function tokensOf({ language, code }: ScriptCell): Token[] {
  return [...code.matchAll(language === 'python' ? PYTHON : JAVASCRIPT)].flatMap((match) => {
    const { comment, string, number, word } = match.groups ?? {};
    if (comment) return [];
    const kind = string ? 'string' : number ? 'number' : word ? 'word' : 'mark';
    return { kind, text: match[0], start: match.index, end: match.index + match[0].length };
  });
}

const CONTINUATION = /^(else|elif|except|finally|catch)$/;

/** The code before the top-level statement that holds a line. */
export function codeBefore(cell: ScriptCell, line: number): string {
  const { code } = cell;
  const lineEnd = code.split('\n').slice(0, line).join('\n').length;
  let [depth, cut] = [0, 0];
  let isDecorated = false;

  for (const { kind, text, start } of tokensOf(cell)) {
    if (start >= lineEnd) break;
    const opensLine = depth === 0 && /(^|[^\\])\n$/.test(code.slice(Math.max(0, start - 2), start));
    if (opensLine && (kind !== 'mark' || text === '@') && !CONTINUATION.test(text)) {
      if (!isDecorated) cut = start;
      isDecorated = text === '@';
    }
    if (kind === 'mark') depth += Number('([{'.includes(text)) - Number(')]}'.includes(text));
  }
  return code.slice(0, cut).trimEnd();
}
