import { type Json, type JsonObject, type ReviewedChange, scalarText } from '@bx/contract';
import { leavesOf, mapLeaves } from '@bx/policy';
import type { Clearance, Viewed } from './clearance.js';
import { Quotation, STARS } from './quotation.js';

/**
 * Code can put a hidden value into a field that no mask names, as in `note=f"was {amount}"`. Such a
 * field is starred, and counts as hidden.
 */
export async function starHiddenQuotes(
  clearance: Clearance,
  viewed: Viewed,
  changes: ReviewedChange[],
): Promise<ReviewedChange[]> {
  if (!(await clearance.verdictOn(viewed)).content) return changes;
  const texts = [...new Set(changes.flatMap((change) => textsIn(change.arguments as Json)))];
  const hidden = [
    ...(await clearance.hiddenQuotes(viewed, texts)),
    ...(await clearance.hiddenNumbers(viewed, texts)),
  ];
  return hidden.length === 0 ? changes : changes.map((change) => starred(change, hidden));
}

function starred(change: ReviewedChange, hidden: string[]): ReviewedChange {
  const quotes = (texts: string[]): boolean => {
    const quotation = new Quotation(texts);
    return hidden.some((phrase) => quotation.holds(phrase));
  };
  const args = change.arguments as JsonObject;
  if (!quotes(textsIn(args))) return change;

  const fields = new Set(change.hiddenFields);
  if (quotes(leavesOf(args).flatMap(({ path }) => path))) {
    return { ...change, arguments: {}, after: undefined, hiddenFields: [...fields, 'arguments'] };
  }
  const star = (value: Json): Json =>
    mapLeaves(value, (leaf, path) => {
      if (!quotes([scalarText(leaf)])) return leaf;
      fields.add(path.at(-1) ?? 'arguments');
      return STARS;
    });
  const after = change.after === undefined ? undefined : star(change.after as Json);
  return { ...change, arguments: star(args) as JsonObject, after, hiddenFields: [...fields] };
}

function textsIn(value: Json): string[] {
  return leavesOf(value).flatMap(({ leaf, path }) => [scalarText(leaf), ...path]);
}
