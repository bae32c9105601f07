import type { Language } from '@bx/config';
import { defaultLanguage, languageTagged } from '../code-tool.js';
import { quoteOpenAfter } from './python-literals.js';

const FENCE = /^( *)(`{3,}|~{3,})\s*([^\s`]*)[^`]*$/;
/** A stop sequence may cut the closing tag short. */
const CODE_TAG_END = /<\/code>?\s*$/;

export interface Blocks {
  /** What was said before the first block of code. */
  lead: string;
  cells: { language: Language; code: string }[];
  /** The reply up to the end of its last block. What follows was written without its output. */
  throughCode: string;
}

export interface Block {
  language?: Language;
  body: string;
  /** The lines of its marks. One that is left open ends past the last line. */
  start: number;
  end: number;
}

/** Finds the code in a reply: fences tagged with one of the languages, and `<code>` on a line of its own. */
export function findCodeBlocks(reply: string, languages: Language[]): Blocks {
  const lines = reply.split(/\r?\n/);
  const blocks = blocksIn(lines, defaultLanguage({ languages })).flatMap(
    ({ language, ...block }) =>
      language && languages.includes(language) && block.body.trim() ? { ...block, language } : [],
  );
  const upTo = (end: number): string => lines.slice(0, end).join('\n').trim();
  return {
    lead: upTo(blocks[0]?.start ?? lines.length),
    cells: blocks.map(({ language, body }) => ({ language, code: body })),
    throughCode: upTo((blocks.at(-1)?.end ?? lines.length) + 1),
  };
}

export function blocksIn(lines: string[], inCodeTag: Language): Block[] {
  const blocks: Block[] = [];
  for (let index = 0; index < lines.length; index++) {
    const block = blockAt(lines, index, inCodeTag);
    if (!block) continue;
    blocks.push(block);
    index = block.end;
  }
  return blocks;
}

function blockAt(lines: string[], start: number, inCodeTag: Language): Block | undefined {
  const opening = lines[start] ?? '';
  if (opening.trim() === '<code>') {
    const end = findEnd(lines, start, inCodeTag === 'python', (line) => CODE_TAG_END.test(line));
    const body = lines.slice(start + 1, end + 1).join('\n');
    return { language: inCodeTag, body: body.replace(CODE_TAG_END, '').trimEnd(), start, end };
  }

  // Models sometimes open a fence at the end of a sentence.
  const fenced =
    FENCE.exec(opening) ?? /^()[^`]*[:.] ?(```)(python|javascript|typescript)\s*$/.exec(opening);
  const [, indent = '', fence, tag = ''] = fenced ?? [];
  if (!fence) return undefined;
  const language = languageTagged(tag);
  const closes = (line: string): boolean =>
    /^([`~])\1+$/.test(line.trim()) && line.trim().startsWith(fence);
  const end = findEnd(lines, start, language === 'python', closes);
  const body = lines
    .slice(start + 1, end)
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
  return { language, body: body.join('\n'), start, end };
}

/** A closing mark inside a triple-quoted string is part of the code. */
function findEnd(
  lines: string[],
  start: number,
  isPython: boolean,
  closes: (line: string) => boolean,
): number {
  let openQuote: string | undefined;
  let firstMark: number | undefined;
  for (let index = start + 1; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (isPython) openQuote = quoteOpenAfter(line, openQuote);
    if (!closes(line)) continue;
    if (!openQuote) return index;
    firstMark ??= index;
  }
  // A string that never ends is the model's mistake, and the parser will say so.
  return (openQuote && firstMark) || lines.length;
}
