import type { Operation } from '@bx/catalog';
import type { Turn } from './conversation.js';
import { isFaultInCode } from './observation.js';

/** A name that more operations have says little about where to look. */
const MAX_OWNERS = 3;
const MISSING_ARGUMENT = /There is no argument "([^"]+)"/;
const MISSING_FIELD =
  /(?:KeyError|ColumnNotFoundError|UndefinedVariableError).*?["' ]([\p{L}\p{N}_]+)["']/u;

/** Small models keep running code that has already given them the result. */
const SAME_OUTPUT =
  'That is the same output as before. If it settles the goal, answer now, without code.';
const SAME_ERROR = 'That is the same error as before. Start again, in another way.';

/** What a cell's own hints cannot know: the catalog, and the attempt before. */
export function adviceOn(
  { texts, failure }: { texts: string[]; failure?: string },
  turns: Turn[],
  operations: Operation[],
): string[] {
  const turn = turns.at(-2);
  const before = turn?.kind === 'observations' ? turn.texts : undefined;
  if (!failure) return before?.join() === texts.join() ? [SAME_OUTPUT] : [];
  if (!texts.some(isFaultInCode)) return [];
  const isRepeat = before?.some((text) => text.includes(failure));
  return [...whereToFind(failure, operations), ...(isRepeat ? [SAME_ERROR] : [])];
}

function whereToFind(failure: string, operations: Operation[]): string[] {
  const lists = operations.filter(({ effect, returns }) => effect === 'read' && returns.list);
  const argument = MISSING_ARGUMENT.exec(failure)?.[1];
  const takers = lists.filter(({ parameters }) => parameters.some(({ name }) => name === argument));
  if (takers.length > 0)
    return hint(takers, (names) => `"${argument}" is an argument of ${names}.`);

  const field = argument ?? MISSING_FIELD.exec(failure)?.[1];
  const owners = lists.filter(({ returns }) => returns.fields.some(({ name }) => name === field));
  return hint(
    owners,
    (names) =>
      `"${field}" is a field in the rows of ${names}. If you need fields of two operations, fetch both and merge them on an id that they share.`,
  );
}

function hint(operations: Operation[], sentence: (names: string) => string): string[] {
  if (operations.length === 0 || operations.length > MAX_OWNERS) return [];
  return [`Hint: ${sentence(operations.map(({ name }) => `bx.${name}`).join(' and '))}`];
}
