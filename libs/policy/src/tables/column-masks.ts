import type { TextPattern } from '@bx/config';
import type { Column, ColumnMask, Screen, Table } from '@bx/plugin';
import { wordsOf } from '../field-names.js';
import { labelKeyOf, labelOf, valueKeyOf } from '../masks/labels.js';
import type { MaskRule, MaskRules } from '../masks/mask-rules.js';
import { inText, REDACTED, WITHHELD } from '../masks/stars.js';
import { roughShapesOf } from '../masks/text-patterns.js';

/** Short values are often alike by chance, and in columns with these names most of all. */
const CODES = /^(id|no|nr|number|key|code|sku|date|month|year|period|status|type)$/;
const MIN_REPEAT_CHARS = { inCodes: 8, inProse: 4 };
const JSON_SCALAR = String.raw`(?:"(?:[^"\\]|\\.)*"|[-+.0-9eE]+|true|false|null)`;

/** `orders.amount` masks that table's column, as it would a field inside `orders`. */
export function ruleForColumn(
  masks: MaskRules,
  table: Table,
  column: string,
): MaskRule | undefined {
  return masks.ruleAt([column]) ?? dottedRule(masks, table, column);
}

function dottedRule(masks: MaskRules, { name }: Table, column: string): MaskRule | undefined {
  const rules = [name, name.replace(/s$/i, '')].map((owner) => masks.ruleAt([owner, column]));
  return rules.find((rule) => rule?.field.includes('.'));
}

/** What a caller's masks do to each column of a table. Patterns are read alike by all databases. */
export function columnMasksOf(masks: MaskRules, table: Table): Map<string, ColumnMask> {
  const result = new Map<string, ColumnMask>();
  if (masks.isEmpty) return result;
  const masked = table.columns.filter(({ name }) => ruleForColumn(masks, table, name));
  for (const column of table.columns) {
    const mask = ruleForColumn(masks, table, column.name) ?? screenOf(masks, table, column, masked);
    if (mask) result.set(column.name, mask);
  }
  return result;
}

function screenOf(
  masks: MaskRules,
  table: Table,
  column: Column,
  masked: Column[],
): Screen | undefined {
  const labels = labelsOf(masks, table, column);
  if (!column.holds) {
    return labels.length > 0 ? { kind: 'screen', labels, repeats: [], edits: [] } : undefined;
  }
  const isCode = CODES.test(wordsOf(column.name).at(-1) ?? '');
  const minChars = MIN_REPEAT_CHARS[isCode ? 'inCodes' : 'inProse'];
  const repeats = (masks.mayRepeatIn([column.name]) ? [] : masked)
    .filter(({ type }) => type !== 'bool')
    .map((other) => ({ column: other, minChars }));
  return { kind: 'screen', labels, repeats, ...editsFor(masks, column) };
}

/** In a change log, `field` says what `old_value` is. */
function labelsOf(masks: MaskRules, { columns }: Table, { name }: Column): Screen['labels'] {
  const [example] = Object.keys(masks.fields);
  return columns
    .filter((other) => other.name !== name && other.type === 'str')
    .filter((other) => labelOf(masks, labelKeyOf(other.name), example, valueKeyOf(name)))
    .map(({ name: column }) => {
      const mention = mentionOf(masks);
      const isAlwaysAField = labelKeyOf(column) === 'field';
      return { column, pattern: isAlwaysAField ? mention : `${mention}[^ ]*$` };
    });
}

function editsFor(masks: MaskRules, { holds }: Column): Pick<Screen, 'suspect' | 'edits'> {
  const isJson = holds === 'json';
  const suspects: string[] = [];
  const edits: Screen['edits'] = [];
  if (masks.hasFields) {
    const name = mentionOf(masks);
    const key = `"[^" ]*${name}[^" ]*"`;
    // As a key, a tag, an assignment or a table's heading.
    const structure = String.raw`${key}|${name}\w*["']?\s*[:=>：]|${name}[^\n]*[,;|\t][^\n]*\n|[,;|\t] *${name}[^\n]*\n`;
    const figure = '[0-9][0-9.,]+[0-9]';
    const sentence = `${name}[^"]{0,40}${figure}`;
    const withheld = isJson ? JSON.stringify(WITHHELD) : WITHHELD;
    suspects.push(structure, sentence);
    edits.push(
      { pattern: `${key} *: *${JSON_SCALAR}`, replacement: `"${REDACTED}": "${REDACTED}"` },
      { pattern: `^.*(?:${structure}|${sentence}).*$`, replacement: withheld },
    );
  }
  if (masks.hasText) {
    const shapes = roughShapesOf(Object.keys(masks.text) as TextPattern[]).join('|');
    suspects.push(shapes);
    edits.push(
      isJson
        ? { pattern: `"[^"]*(?:${shapes})[^"]*"`, replacement: `"${REDACTED}"` }
        : { pattern: shapes, replacement: inText(REDACTED) },
    );
  }
  return { suspect: suspects.join('|'), edits };
}

function mentionOf({ spellings }: MaskRules): string {
  return `(?:${[...new Set(spellings)].map((form) => [...form].join('[_ -]?')).join('|')})`;
}
