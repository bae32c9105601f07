import { invalid, quoted } from '../encode.js';

const NAME = String.raw`[\p{L}_$][\p{L}\p{N}_]*`;
const TEXT = `'(?:[^']|'')*'`;
const TIME = String.raw`\d\d:\d\d(?::\d\d(?:\.\d+)?)?`;
const KINDS = {
  text: TEXT,
  /** `datetime'…'`, or a member of an enumeration. */
  typed: String.raw`${NAME}(?:\.${NAME})*${TEXT}`,
  value: [
    String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`,
    String.raw`\d{4}-\d\d-\d\d(?:T${TIME}(?:Z|[-+]\d\d:\d\d)?)?`,
    TIME,
    String.raw`-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?[MmLlDdFf]?`,
  ]
    .map((form) => String.raw`${form}(?![\p{L}\p{N}_.'])`)
    .join('|'),
  name: NAME,
  mark: '[(),/:;=*-]',
};
const PATTERNS = Object.entries(KINDS).map(([kind, form]) => `(?<${kind}>${form})`);
const TOKEN = new RegExp(String.raw`(?<space>\s*)(?:${PATTERNS.join('|')})`, 'guy');
const MAX_CHARS = 20_000;
const MAX_DEPTH = 50;

export interface Token {
  kind: keyof typeof KINDS;
  text: string;
  isSpaced: boolean;
}

/** Refuses whatever it does not know, so that a server cannot read more into the text than bx has. */
export function tokenize(argument: string, source: string): Token[] {
  if (source.length > MAX_CHARS) throw invalid(`${argument} may have ${MAX_CHARS} characters.`);
  const tokens: Token[] = [];
  let [end, depth] = [0, 0];
  for (const { 0: whole, groups = {} } of source.matchAll(TOKEN)) {
    const kind = Object.keys(KINDS).find((one) => groups[one]) as Token['kind'];
    const token = { kind, text: whole.trimStart(), isSpaced: !!groups.space };
    if (kind === 'text' || kind === 'typed') quoted(contentOf(token));
    depth += depthChange(token);
    if (depth < 0 || depth > MAX_DEPTH) break;
    tokens.push(token);
    end += whole.length;
  }
  const rest = source.slice(end).trim();
  if (rest) {
    const advice = "Write OData, such as status eq 'open' and amount gt 100.";
    throw invalid(`${argument} cannot be read from «${rest.slice(0, 40)}» on. ${advice}`);
  }
  if (depth > 0) throw invalid(`${argument} has a bracket that is not closed.`);
  return tokens;
}

/** CAP refuses a space within `any(x:…)`, so only those that part two words are kept. */
export function textOf(tokens: Token[]): string {
  const isJoined = ({ text, isSpaced }: Token, before = '('): boolean =>
    !isSpaced || '(:,;='.includes(before) || '):,;='.includes(text);
  return tokens
    .map((token, at) => (isJoined(token, tokens[at - 1]?.text) ? '' : ' ') + token.text)
    .join('');
}

/** What stands between a literal's quotes. */
export function contentOf({ text }: Token): string {
  return text.slice(text.indexOf("'") + 1, -1).replaceAll("''", "'");
}

export function depthChange({ text }: Token): number {
  return text === '(' ? 1 : text === ')' ? -1 : 0;
}

/** At each separator that is outside all brackets. */
export function split(tokens: Token[], separator: string): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += depthChange(token);
    if (depth === 0 && token.text === separator) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.filter((part) => part.length > 0);
}
