import { distance } from 'fastest-levenshtein';

const MAX_COMPARED_CHARS = 200;

/** A sentence to append to an error, or nothing if no candidate is close. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const wanted = name.slice(0, MAX_COMPARED_CHARS).toLowerCase();
  let best: { candidate: string; score: number } | undefined;

  for (const candidate of candidates) {
    const lower = candidate.toLowerCase();
    const edits = distance(wanted, lower);
    // A wrong suggestion is worse than none: models follow it, and `id` is not `supplier_id`.
    const isPart =
      Math.min(wanted.length, lower.length) > 3 &&
      (lower.includes(wanted) || wanted.includes(lower));
    const isClose = edits <= Math.max(2, wanted.length / 3) && edits < wanted.length;
    if ((isClose || isPart) && edits < (best?.score ?? Infinity)) {
      best = { candidate, score: edits };
    }
  }
  return best ? ` Did you mean "${best.candidate}"?` : '';
}
