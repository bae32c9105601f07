import type { Operation } from '@bx/catalog';
import { listInstead, whereToFind } from './catalog-hints.js';
import { kernelOf } from './code-tool.js';
import type { Turn } from './conversation.js';
import { isFaultInCode } from './observation.js';

/** Small models keep running code that has already given them the result. */
const SAME_OUTPUT =
  'That is the same output as before. If it settles the goal, answer now, without code.';
const SAME_ERROR = 'That is the same error as before. Start again, in another way.';
const NOT_FOUND = /system answered HTTP 404/;
const WRONG_KIND_OF_ID =
  'Hint: Is that id one of this kind of record? If it is the id of another kind, get that record first and read the id you need from it.';

/** What a cell's own hints cannot know: the catalog, and the attempt before. */
export function adviceOn(
  { texts, failure }: { texts: string[]; failure?: string },
  turns: Turn[],
  operations: Operation[],
): string[] {
  const [turn, reply] = [turns.at(-2), turns.at(-1)];
  const before = turn?.kind === 'observations' ? turn.texts : undefined;
  if (!failure) return before?.join() === texts.join() ? [SAME_OUTPUT] : [];
  if (NOT_FOUND.test(failure)) return [WRONG_KIND_OF_ID];
  const place = texts.findIndex(isFaultInCode);
  if (place < 0) return [];

  const written = reply?.kind === 'reply' ? reply.actions[place]?.language : undefined;
  const language = kernelOf(written ?? 'python');
  const fault = { message: failure, observation: texts[place]!, language };
  const where = listInstead(fault, operations) ?? whereToFind(fault, operations);
  const isRepeat = before?.some((text) => text.includes(failure));
  return [...(where ? [`Hint: ${where}`] : []), ...(isRepeat ? [SAME_ERROR] : [])];
}
