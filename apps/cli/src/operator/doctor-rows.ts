import type { RowVerdict } from '@bx/policy';
import type { Verdict } from './doctor-checks.js';

const HEADINGS: Record<RowVerdict['treatment'], string> = {
  filtered: 'Filtered',
  via: 'Filtered through a parent',
  denied: 'Denied',
  watched: 'Allowed, and watched',
  unrelated: 'Allowed as unrelated',
};

/** What one role's row rules do to each operation that it lists, with one line for each reason. */
export function rowRules(verdicts: RowVerdict[]): Verdict {
  const lines = Object.entries(HEADINGS).flatMap(([treatment, heading]) => {
    const treated = verdicts.filter((verdict) => verdict.treatment === treatment);
    return [...Map.groupBy(treated, ({ reason }) => reason)].map(
      ([reason, alike]) =>
        `${heading}: ${alike.map(({ operation }) => operation).join(', ')}. ${reason}`,
    );
  });
  return {
    detail: lines.join('\n'),
    warning: verdicts.some(({ treatment }) => treatment === 'denied'),
  };
}
