import {
  type Doubt,
  type DoubtOrigin,
  type Json,
  type ReviewedChange,
  scalarText,
} from '@bx/contract';
import type { WriteRequest } from '@bx/journal';
import { leavesOf } from '@bx/policy';
import type { Clearance, Viewed } from '../clearance/clearance.js';
import { STARS } from '../clearance/quotation.js';
import { findAmong } from './origins.js';
import { valuesIn } from './seen-values.js';
import { keyOf } from './spelling.js';

interface Viewing {
  clearance: Clearance;
  viewed: Viewed;
  /** The viewer's masks, for text that has no fields. */
  mask: (text: string) => string;
}

/** Gives each change, which is already as the viewer may see it, its request's doubts likewise. */
export async function withDoubts(
  changes: ReviewedChange[],
  requests: WriteRequest[],
  viewing: Viewing,
): Promise<ReviewedChange[]> {
  const all = requests.flatMap(({ doubts = [] }) => doubts);
  if (all.length === 0) return changes;
  const originOf = await originsFor(viewing, all);
  return changes.map((change, place) => {
    const { doubts, arguments: stored = {} } = requests[place] ?? {};
    if (!doubts || change.outOfScope) return change;
    const [given = [], shown = []] = [stored, change.arguments as Json].map((args) =>
      leavesOf(args).map(({ leaf }) => scalarText(leaf)),
    );
    const show = (doubt: Doubt): Doubt => {
      const { argument, value, origin } = doubt;
      const at = given.findIndex((text) => text.includes(value));
      const text = given.length === shown.length ? shown[at] : undefined;
      if (text?.includes(value)) return { argument, value, origin: originOf(doubt) };
      // The text around a value that is masked for the viewer would give it away.
      const isRevealed = text !== undefined && !change.hiddenFields;
      return {
        argument: text === undefined ? 'arguments' : argument,
        value: text ?? STARS,
        origin: isRevealed ? originOf(doubt) : bare(origin),
      };
    };
    return { ...change, doubts: doubts.map(show) };
  });
}

/** If the session saw more than the viewer may, each value is sought anew in what is left of its read. */
async function originsFor(
  { clearance, viewed, mask }: Viewing,
  doubts: Doubt[],
): Promise<(doubt: Doubt) => DoubtOrigin> {
  if (!(await clearance.verdictOn(viewed)).content) {
    return ({ origin }) => (origin.kind === 'upload' ? masked(origin, mask) : origin);
  }
  const inFields = doubts.filter(({ origin }) => origin.kind === 'field');
  const byCall = Map.groupBy(inFields, ({ origin }) => origin.callId);
  const found = new Map<Doubt, DoubtOrigin>();
  for await (const { callId, shown } of clearance.resultsOf(viewed, new Set(byCall.keys()))) {
    const open = (byCall.get(callId) ?? []).filter((doubt) => !found.has(doubt));
    const values = valuesIn(shown);
    for (const [field, alike] of Map.groupBy(open, ({ origin }) => origin.field ?? '')) {
      const places = findAmong(
        values.filter((value) => value.field === field),
        alike.map(({ value }) => keyOf(value)),
      );
      for (const doubt of alike) {
        const place = places.get(keyOf(doubt.value));
        if (place) found.set(doubt, { ...bare(doubt.origin), ...place });
      }
    }
  }
  return (doubt) => found.get(doubt) ?? bare(doubt.origin);
}

/** Without anything of the record: even a field's name can be a value. */
function bare({ kind, operation, callId }: DoubtOrigin): DoubtOrigin {
  return { kind, operation, callId };
}

/** No mask has been held over an upload yet. */
function masked(origin: DoubtOrigin, mask: Viewing['mask']): DoubtOrigin {
  const { before = '', match = '', after = '' } = origin.excerpt ?? {};
  const text = mask(before + match + after);
  const at = text.indexOf(match);
  const excerpt = { before: text.slice(0, at), match, after: text.slice(at + match.length) };
  return { ...origin, excerpt: at < 0 ? undefined : excerpt };
}
