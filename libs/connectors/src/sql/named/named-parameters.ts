const LETTER = String.raw`[\p{L}\p{N}_$]`;
/** After a value, a colon belongs to a cast or to an array's slice. */
const PARAMETER = String.raw`(?<!${LETTER}|[:\])]):(?<name>[\p{L}_][\p{L}\p{N}_]*)`;

/** What may hold a colon that starts no parameter, and then the parameters themselves. */
const POSTGRES = new RegExp(
  [
    String.raw`(?<!${LETTER})[eE]'(?:[^'\\]|\\.|'')*'`,
    String.raw`'[^']*'`,
    String.raw`"[^"]*"`,
    String.raw`--[^\n]*`,
    String.raw`(?<comment>/\*)`,
    String.raw`(?<!${LETTER})(?<tag>\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$).*?\k<tag>`,
    String.raw`(?<!${LETTER})(?<position>\$\d+)`,
    PARAMETER,
  ].join('|'),
  'gsu',
);

const MYSQL = new RegExp(
  [
    String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`,
    '`[^`]*`',
    String.raw`(?:--\s|#)[^\n]*|/\*.*?\*/`,
    String.raw`(?<position>\?)`,
    PARAMETER,
  ].join('|'),
  'gsu',
);

export const PARAMETER_SYNTAX = { postgres: POSTGRES, mysql: MYSQL };

/** A statement, cut at each `:name`. Values are then bound, and never become part of the text. */
export interface Template {
  parts: (string | { name: string })[];
  /** Each once, in the order of their first use. */
  names: string[];
}

export function findParameters(source: string, syntax: RegExp): Template {
  const tokens = new RegExp(syntax);
  const parts: Template['parts'] = [];
  const names = new Set<string>();
  let copied = 0;

  for (let match; (match = tokens.exec(source));) {
    const { comment, position, name } = match.groups ?? {};
    if (comment) tokens.lastIndex = endOfComment(source, match.index);
    if (position) throw new Error(`write each parameter as :name, not as ${position}`);
    if (!name) continue;
    names.add(name);
    parts.push(source.slice(copied, match.index), { name });
    copied = tokens.lastIndex;
  }
  return { parts: [...parts, source.slice(copied)], names: [...names] };
}

export function fill({ parts }: Template, placeholder: (name: string) => string): string {
  return parts.map((part) => (typeof part === 'string' ? part : placeholder(part.name))).join('');
}

/** Postgres's block comments nest. */
function endOfComment(source: string, start: number): number {
  let depth = 0;
  for (const mark of source.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return start + mark.index + 2;
  }
  return source.length;
}
