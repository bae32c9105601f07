import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, parse, parseDocument, stringify } from 'yaml';

const STYLE = { lineWidth: 0, singleQuote: true };

/** Adds a new key to a YAML text. Its other lines stay as they are, unless the place is inside `{ }`. */
export function addToYaml(text: string, path: string[], value: unknown): string {
  const document = parseDocument(text);
  const depth = path.findLastIndex((_key, count) =>
    isMap(document.getIn(path.slice(0, count), true)),
  );
  const nested = (from: number): unknown =>
    path.slice(from).reduceRight((inner, key) => ({ [key]: inner }), value);
  if (depth < 0) return text.replace(/[^\n]$/, '$&\n') + stringify(nested(0), STYLE);

  const map = document.getIn(path.slice(0, depth), true);
  const last = isMap(map) && !map.flow ? map.items.at(-1) : undefined;
  const [start, end] = [
    isNode(last?.key) && last.key.range?.[0],
    isNode(last?.value) && last.value.range?.[1],
  ];
  const within = (data: unknown, key: string): unknown =>
    (data as Record<string, unknown> | null)?.[key];
  if (path.slice(0, depth + 1).reduce(within, parse(text, { merge: true }))) {
    throw new Error(
      `${path.slice(0, depth + 1).join('.')} is shared through an alias, or is not a mapping`,
    );
  }
  const empty = document.getIn(path.slice(0, depth + 1), true);
  const comments = isNode(empty) ? [empty.commentBefore, empty.comment].filter(Boolean) : [];
  const node = Object.assign(document.createNode(nested(depth + 1)), {
    commentBefore: comments.join('\n'),
  });
  document.setIn(path.slice(0, depth + 1), node);
  const reprinted = document.toString({ lineWidth: 0 });
  if (typeof start !== 'number' || typeof end !== 'number') return reprinted;

  const indent = ' '.repeat(start - text.lastIndexOf('\n', start) - 1);
  const lines = stringify(nested(depth), STYLE).replace(/^(?=.)/gm, indent);
  const ended = text.replace(/[^\n]$/, '$&\n');
  const at = ended.indexOf('\n', end - 1) + 1;
  const inserted =
    ended.slice(0, at) +
    (text.includes('\r\n') ? lines.replaceAll('\n', '\r\n') : lines) +
    ended.slice(at);
  const result = parseDocument(inserted);
  return result.errors.length === 0 && isDeepStrictEqual(result.toJS(), parse(reprinted))
    ? inserted
    : reprinted;
}
