import type { MaskRules } from '../mask-rules.js';
import { readAlignedTable } from './aligned-table.js';
import { readAssignments } from './assignments.js';
import { readDelimitedTable } from './delimited-table.js';
import { readEmbeddedJson } from './embedded-json.js';
import { readListedRows } from './listed-rows.js';
import { readMarkup } from './markup.js';
import { type Part, type Reader, UNCLEAR } from './part.js';
import { readStatements } from './statements.js';

/** Each reads what those before it have left. */
const READERS: Reader[] = [
  readDelimitedTable,
  readEmbeddedJson,
  readMarkup,
  readAlignedTable,
  readListedRows,
  readAssignments,
  readStatements,
  readEscaped,
];

const ESCAPE = /&(?:lt|gt|quot|#34);|%(?:22|3[acde]|2c|0a)|\\["nt]/gi;
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '\\n': '\n', '\\t': '\t' };

/** The parts of a text that hold masked fields, in order. */
export function readText(
  text: string,
  rules: MaskRules,
  [reader, ...later] = READERS,
): Part[] | typeof UNCLEAR {
  if (!reader || !rules.mayBeNamedIn(text)) return [];
  const own = reader(text, rules);
  if (own === UNCLEAR) return UNCLEAR;

  const parts: Part[] = [];
  let from = 0;
  for (const part of [...own, undefined]) {
    const between = readText(text.slice(from, part?.start), rules, later);
    if (between === UNCLEAR) return UNCLEAR;
    for (const one of between) parts.push({ ...one, start: from + one.start, end: from + one.end });
    if (part) parts.push(part);
    from = part?.end ?? from;
  }
  return parts;
}

/** Data under a layer of escapes is recognised, but not rewritten. */
function readEscaped(text: string, rules: MaskRules): Part[] | typeof UNCLEAR {
  const plain = text.replace(ESCAPE, (escape) =>
    escape.startsWith('%') ? decodeURIComponent(escape) : (ENTITIES[escape.toLowerCase()] ?? '"'),
  );
  if (plain === text) return [];
  const parts = readText(plain, rules, READERS.slice(0, -1));
  return parts === UNCLEAR || parts.length > 0 ? UNCLEAR : [];
}
