import { type Block, blocksIn } from './code-blocks.js';
import { literalOpenAfter, quoteOpenAfter } from './python-literals.js';

const OPENING = /(?<![^`]`)<(think|thinking)>/g;
const CLOSING = /<\/(think|thinking)>/g;
const OPENS_A_BLOCK = /(```|~~~)[a-z]+\s*$|^\s*<code>\s*$/i;
/** Judging a tag reads the whole reply. One with more tags than this is not worth the time. */
const MAX_TAGS = 100;

/**
 * A reply without its inline reasoning. Some chat templates open the tag in the prompt, so all
 * that comes before the last closing tag is reasoning; so is all that follows an unclosed tag.
 * A tag that code merely mentions is neither.
 */
export function withoutReasoning(text: string): string {
  if ([...text.matchAll(CLOSING), ...text.matchAll(OPENING)].length > MAX_TAGS) return '';

  const closing = [...text.matchAll(CLOSING)].find((tag) => endsReasoning(text, tag));
  if (closing) return withoutReasoning(text.slice(closing.index + closing[0].length));

  for (const { index } of text.matchAll(OPENING)) {
    const { lines, block, isQuoted } = placeOf(text, index);
    if (!block) return text.slice(0, index);
    // Half a block must not run.
    if (!isQuoted) return lines.slice(0, block.start).join('\n');
  }
  return text;
}

/** Reasoning may end inside a fence that it left open, even in the middle of a comment. */
function endsReasoning(text: string, tag: RegExpExecArray): boolean {
  const { lines, blocks, block, isQuoted } = placeOf(text, tag.index);
  if (!block || !isQuoted) return true;
  const around = text.charAt(tag.index - 1) + text.charAt(tag.index + tag[0].length);
  if (block.language && (around === '""' || around === "''")) return false;
  return blocks.some(({ end }) => end === lines.length) || runsIntoAnother(block);
}

/** A block that was left open seems to be closed by the next one's mark. */
function runsIntoAnother({ body, language }: Block): boolean {
  let quote: string | undefined;
  for (const line of body.split('\n')) {
    if (!quote && OPENS_A_BLOCK.test(line)) return true;
    if (language === 'python') quote = quoteOpenAfter(line, quote);
  }
  return !!quote;
}

interface Place {
  lines: string[];
  blocks: Block[];
  block?: Block;
  /** In a string or comment of Python, or anywhere in a block of something else. */
  isQuoted: boolean;
}

function placeOf(text: string, index: number): Place {
  const lines = text.split('\n');
  const blocks = blocksIn(lines, 'python');
  const before = text.slice(0, index).split('\n');
  const line = before.length - 1;
  const block = blocks.find(({ start, end }) => start < line && line <= end);
  if (block?.language !== 'python') return { lines, blocks, block, isQuoted: !!block };

  const quote = before
    .slice(block.start + 1, line)
    .reduce<string | undefined>((open, code) => quoteOpenAfter(code, open), undefined);
  return { lines, blocks, block, isQuoted: !!literalOpenAfter(before[line] ?? '', quote) };
}

/** The part of a reply that is safe to show while more is coming: a tag may be half written. */
export function visibleSoFar(text: string): string {
  return withoutReasoning(text)
    .replace(/<\/?[a-z]{0,8}$/, '')
    .trimStart();
}
