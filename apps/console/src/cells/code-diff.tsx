import type { Cell } from '@bx/contract';
import { diffArrays } from 'diff';
import { type ReactNode, useMemo } from 'react';
import { CodeLines, type Line, linesOf } from '../ui/code-block.js';

/** Past this many edits the repair is a rewrite, and comparing on would stall the page. */
const MAX_EDITS = 1000;

type Source = Pick<Cell, 'code' | 'language'>;

/** A repair: the whole new code, with the lines that it dropped and added. */
export function CodeDiff({ before, after }: { before: Source; after: Source }): ReactNode {
  const lines = useMemo(
    () => compare(linesOf(before.code, before.language), linesOf(after.code, after.language)),
    [before.code, before.language, after.code, after.language],
  );
  return <CodeLines lines={lines} />;
}

function compare(before: Line[], after: Line[]): Line[] {
  const textOf = ({ tokens }: Line): string => tokens.map(({ content }) => content).join('');
  const parts = diffArrays(before.map(textOf), after.map(textOf), { maxEditLength: MAX_EDITS });
  if (!parts) return after;

  const [old, current] = [[...before], [...after]];
  return parts.flatMap(({ added, removed, count }): Line[] => {
    if (added) return current.splice(0, count).map((line) => ({ ...line, mark: 'added' }));
    const gone = old.splice(0, count);
    return removed
      ? gone.map(({ tokens }) => ({ tokens, mark: 'removed' }))
      : current.splice(0, count);
  });
}
