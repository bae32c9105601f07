import { isNameLike, isSentence, ruleForPhrase } from '../labels.js';
import type { MaskRules } from '../mask-rules.js';
import { type Part, UNCLEAR } from './part.js';

const RULED_LINE = /^[-+=\s]*$/;
const WIDE_GAP = /\s{2,}/;

/** Columns that only spaces part cannot be told apart, nor can one column from a list. */
export function readAlignedTable(text: string, rules: MaskRules): Part[] | typeof UNCLEAR {
  const lines = text.split('\n').flatMap((line) => (RULED_LINE.test(line) ? [] : line.trim()));
  const isTable = lines.some((line, at) => isHeaderOf(rules, line, lines[at + 1]));
  return isTable ? UNCLEAR : [];
}

function isHeaderOf(rules: MaskRules, line: string, below: string | undefined): boolean {
  if (!below || /[:：<>=]|\.$/.test(line) || isSentence(line) || !rules.mayBeNamedIn(line))
    return false;
  const isPadded = WIDE_GAP.test(line);
  const names = line.split(isPadded ? WIDE_GAP : ' ');
  const named = names.findIndex((name) => ruleForPhrase(rules, name));
  if (named < 0 || !names.every(isNameLike)) return false;
  if (isPadded) return true;

  const cells = below.split(/\s+/);
  if (ruleForPhrase(rules, line) && isValue(cells[0])) return true;
  // A data frame prints its index, which has no heading.
  const index = Number(cells.length > names.length && /^\d+\s/.test(below));
  const isAsWide = cells.length === names.length + index;
  return isAsWide && isValue(cells[named + index]);
}

function isValue(cell = ''): boolean {
  return /[\d@]/.test(cell) && !/^\d\d?[.)]$/.test(cell);
}
