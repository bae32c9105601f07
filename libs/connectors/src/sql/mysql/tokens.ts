import { refused, unparsable } from '../written/dialect.js';

/** As MySQL's own scanner reads them, with neither ANSI_QUOTES nor NO_BACKSLASH_ESCAPES. */
const TOKEN = new RegExp(
  [
    String.raw`(?<gap>[ \t\r\n]+|(?:#|--(?=[ \t\r\n]|$))[^\n]*|/\*.*?\*/)`,
    String.raw`(?<text>'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*")`,
    '(?<quoted>`(?:[^`]|``)+`)',
    String.raw`(?<number>(?:\d+\.?\d*|(?<![\w$\x60\u0080-\uffff])\.\d+)(?:e[-+]?\d+)?|0x[\da-f]+)(?![\w$.\u0080-\uffff])`,
    String.raw`(?<word>[a-z_\u0080-\uffff][\w$\u0080-\uffff]*)`,
    String.raw`(?<mark>(?!/\*)[-+*/%=<>!&|^~(),.;])`,
  ].join('|'),
  'isy',
);

export interface Token {
  kind: 'text' | 'quoted' | 'number' | 'word' | 'mark';
  /** A name is without its backticks. */
  value: string;
  start: number;
  end: number;
}

export interface Scanned {
  tokens: Token[];
  /** The statement with spaces for its comments, some of which MySQL would run. */
  text: string;
  /** The same, with nothing in its names and texts that a parser could read in another way. */
  plain: string;
}

/** Refuses what MySQL would cut up in a surprising way, such as `1e1union`. */
export function scan(sql: string): Scanned {
  const scanned: Scanned = { tokens: [], text: '', plain: '' };
  for (let start = 0; start < sql.length;) {
    TOKEN.lastIndex = start;
    const groups = Object.entries<string | undefined>(TOKEN.exec(sql)?.groups ?? {});
    const [kind, source] = groups.find(([, found]) => found) ?? [];
    if (!source) throw unreadable(sql.slice(start));
    if (kind === 'gap' && /^\/\*M?!/.test(source)) throw refused('Comments that run are refused.');

    const end = start + source.length;
    const text = kind === 'gap' ? ' '.repeat(source.length) : source;
    scanned.text += text;
    scanned.plain += plainForm(kind, text, sql[end]);
    const value = kind === 'quoted' ? source.slice(1, -1).replaceAll('``', '`') : source;
    if (kind !== 'gap') scanned.tokens.push({ kind: kind as Token['kind'], value, start, end });
    start = end;
  }
  return scanned;
}

function plainForm(kind: string | undefined, text: string, next?: string): string {
  if (kind === 'text' || kind === 'quoted') {
    const quote = kind === 'text' ? "'" : '`';
    return quote + text.slice(1, -1).replace(/\W/g, '_') + quote;
  }
  // `1--1` is a subtraction.
  if (text === '-' && next === '-') return '+';
  return kind === 'word' ? text.replace(/\W/g, '_') : text;
}

function unreadable(rest: string): Error {
  if (rest.startsWith('@')) return refused('Variables are not available.');
  return unparsable(`syntax error near ${JSON.stringify(rest.slice(0, 30).toWellFormed())}`);
}
