import { labelKeyOf, labelOf, ruleForPhrase, valueKeyOf } from '../labels.js';
import type { MaskRule, MaskRules } from '../mask-rules.js';
import { endOfBrackets } from './embedded-json.js';
import { FIGURE, ruleAtEnd } from './figures.js';
import type { Part } from './part.js';

const SEPARATOR =
  /(?<closing>["'`*]{0,2})[ \t]{0,40}(?<sign>=>|={1,3}|[:：＝](?!\/\/))(?:\*\*(?!\*))?[ \t]*/g;
const KEY = /[\p{L}\p{N}_][\p{L}\p{N}_.@/()（） -]*$/u;
const MAX_KEY_CHARS = 60;
const MAX_LABELS = 20;

const QUOTED = /(["'`])((?:(?!\1)[^\\]|\\.){0,5000})\1/sy;
const WHOLE_FIGURE = new RegExp(FIGURE, 'uy');
/** The end of the line, of the sentence, or of the item, where another key begins. */
const END_OF_VALUE =
  /[\r\n;|<}，；。]|\.\s|\.$|&\w+=|,\s*["']?[\p{L}_][\p{L}\p{N}_ ]{0,30}["']?\s*[:=]|\s[\p{L}_][\p{L}\p{N}_]{0,30}[:=]|$/gu;
/** A value on the lines below its key, as YAML has it. */
const BLOCK =
  /[|>]?[-+]?\r?\n(?:(?:[ \t]+|- ).*(?:\r?\n(?=[ \t]|- ))?)+|\r?\n[^\s:]*\d[^\n:]*(?=\n|$)/y;

interface Assignment {
  /** With the words before it on its line. */
  key: string;
  /** False after a colon that may merely be part of a sentence. */
  isCode: boolean;
  valueAt: number;
  /** A brace starts a new line too. */
  line: number;
}

/** `amount=5`, `Net amount: 5`, `'amount': 5`, and `field=amount new=5`. */
export function readAssignments(text: string, rules: MaskRules): Part[] {
  const assignments = assignmentsIn(text);
  const labelled = labelledIn(text, assignments, rules);
  const parts: Part[] = [];
  for (const assignment of assignments) {
    const { key, isCode, valueAt } = assignment;
    const rule = ruleAtEnd(rules, key) ?? labelled.get(assignment);
    if (!rule || valueAt < (parts.at(-1)?.end ?? 0)) continue;
    const isLabel = isCode || labelled.has(assignment) || !!ruleForPhrase(rules, key);
    const span = isLabel ? valueOf(text, assignment) : matchAt(WHOLE_FIGURE, text, valueAt);
    if (span) parts.push({ ...span, rule });
  }
  return parts;
}

function assignmentsIn(text: string): Assignment[] {
  let [position, line] = [0, 0];
  return [...text.matchAll(SEPARATOR)].flatMap(({ 0: separator, index, groups }) => {
    const before = text.slice(position, index);
    if (/[\n{}]/.test(before)) line++;
    position = index + separator.length;
    const key = KEY.exec(before.slice(-MAX_KEY_CHARS))?.[0];
    const isCode = !!groups?.closing || !/[:：]/.test(groups?.sign ?? '');
    return key ? { key, isCode, valueAt: position, line } : [];
  });
}

/** The values whose field another assignment names: one on their line, or else the latest. */
function labelledIn(text: string, all: Assignment[], rules: MaskRules): Map<Assignment, MaskRule> {
  const labelled = new Map<Assignment, MaskRule>();
  let labels: { labelKey: ReturnType<typeof labelKeyOf>; name: string }[] = [];
  for (const line of Map.groupBy(all, ({ line }) => line).values()) {
    const wordOf = ({ key }: Assignment): string => key.split(' ').at(-1) ?? '';
    const own = line.flatMap((one) => {
      const labelKey = labelKeyOf(wordOf(one));
      const span = labelKey && valueOf(text, one);
      return span ? { labelKey, name: text.slice(span.start, span.end) } : [];
    });
    if (own.some(({ labelKey }) => labelKey !== 'type') || line.length > 1) {
      labels = own.filter(({ name }) => rules.mayBeNamedIn(name)).slice(0, MAX_LABELS);
    }
    for (const one of labels.length > 0 ? line : []) {
      const valueKey = valueKeyOf(wordOf(one));
      const [rule] = labels.flatMap(
        ({ labelKey, name }) => labelOf(rules, labelKey, name, valueKey) ?? [],
      );
      if (rule) labelled.set(one, rule);
    }
  }
  return labelled;
}

type Span = Pick<Part, 'start' | 'end'>;

function valueOf(text: string, { valueAt: start, isCode }: Assignment): Span | undefined {
  const quoted = matchAt(QUOTED, text, start);
  if (quoted) return { start: start + 1, end: quoted.end - 1 };
  if (/[[{(]/.test(text.charAt(start)) && !/^\(\d+\) ?\d/.test(text.slice(start, start + 8))) {
    return { start, end: endOfBrackets(text, start) };
  }
  const span = matchAt(BLOCK, text, start) ?? (isCode && matchAt(WHOLE_FIGURE, text, start));
  if (span) return span;

  END_OF_VALUE.lastIndex = start;
  const value = text.slice(start, END_OF_VALUE.exec(text)?.index).trimEnd();
  return /^(null|None|nil|)$/.test(value) ? undefined : { start, end: start + value.length };
}

function matchAt(sticky: RegExp, text: string, start: number): Span | undefined {
  sticky.lastIndex = start;
  return sticky.test(text) ? { start, end: sticky.lastIndex } : undefined;
}
