// Text that names records, such as an OData filter, a SQL statement or a link.

type NamedValue = [name: string, value: string];

const LITERAL = String.raw`(?:guid)?'[^']{1,100}'|"[^"]{1,100}"|[\p{L}\p{N}_.-]{1,100}`;
const NAME = String.raw`(?<![\p{L}\p{N}_])([\p{L}_][\p{L}\p{N}_]{0,99})["\]\x60]?`;
const EQUALS = String.raw`(?:\s{0,9}==?\s{0,9}|\s{1,9}eq\s{1,9})(${LITERAL})`;
const IS_AMONG = String.raw`\s{1,9}in\s{0,9}[(\[]([^()[\]]*)[)\]]`;
const COMPARISON = new RegExp(`${NAME}(?:${EQUALS}|${IS_AMONG})`, 'giu');
const EACH_LITERAL = new RegExp(LITERAL, 'gu');
const KEYED_SEGMENT = new RegExp(String.raw`^([\p{L}\p{N}_]+)\((${LITERAL})\)$`, 'u');

/** What `Order eq '4711'`, `id IN (1, 2)`, `?order=4711` and `Lines(Order=4711,Item=10)` ask for. */
export function* comparisonsIn(text: string): Generator<NamedValue> {
  for (const [, name = '', one, several = ''] of text.matchAll(COMPARISON)) {
    for (const literal of one ? [one] : (several.match(EACH_LITERAL) ?? [])) {
      if (/['"\d]/.test(literal)) yield [name, valueOf(literal)];
    }
  }
}

/** The members that `/orders/4711/lines` and `Orders('4711')` address, each with its collection. */
export function* membersIn(link: string): Generator<NamedValue> {
  if (/\s/.test(link)) return;
  const [path = ''] = link.replaceAll('%27', "'").split(/[?#]/, 1);
  const segments = path.split('/');
  for (const [place, segment] of segments.entries()) {
    const [, collection, key] = KEYED_SEGMENT.exec(segment) ?? [];
    const previous = segments[place - 1] ?? '';
    if (collection && key) yield [collection, valueOf(key)];
    else if (/^[\p{L}_-]+$/u.test(previous) && /\d/.test(segment)) yield [previous, segment];
  }
}

/** OData 2 writes a long integer as `4711L`. */
function valueOf(literal: string): string {
  return literal.replace(/^(?:guid)?['"]|['"]$|(?<=^\d+)L$/g, '');
}
