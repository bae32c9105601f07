const LETTER = String.raw`[\p{L}\p{N}_$]`;

/** What may hold a colon that starts no parameter, and then the parameters themselves. */
const TOKEN = new RegExp(
  [
    String.raw`(?<!${LETTER})[eE]'(?:[^'\\]|\\.|'')*'`,
    String.raw`'[^']*'`,
    String.raw`"[^"]*"`,
    String.raw`--[^\n]*`,
    String.raw`(?<comment>/\*)`,
    String.raw`(?<!${LETTER})(?<tag>\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$).*?\k<tag>`,
    String.raw`(?<!${LETTER})(?<position>\$\d+)`,
    // After a value, a colon belongs to a cast or to an array's slice.
    String.raw`(?<!${LETTER}|[:\])]):(?<name>[\p{L}_][\p{L}\p{N}_]*)`,
  ].join('|'),
  'gsu',
);

/** Turns `:name` into Postgres's `$1`. Values are then bound, and never become part of the text. */
export function numberParameters(source: string): { text: string; names: string[] } {
  const tokens = new RegExp(TOKEN);
  const names: string[] = [];
  let text = '';
  let copied = 0;

  for (let match; (match = tokens.exec(source));) {
    const { comment, position, name } = match.groups ?? {};
    if (comment) tokens.lastIndex = endOfComment(source, match.index);
    if (position) throw new Error(`write each parameter as :name, not as ${position}`);
    if (!name) continue;
    if (!names.includes(name)) names.push(name);
    text += `${source.slice(copied, match.index)}$${names.indexOf(name) + 1}`;
    copied = tokens.lastIndex;
  }
  return { text: text + source.slice(copied), names };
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
