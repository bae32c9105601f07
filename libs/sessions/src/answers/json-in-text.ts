import { type Json, parseJson } from '@bx/contract';

const FENCED = /^ *```[^\n`]*\n([^]*?)^ *```/gm;

/** What a reply may mean as JSON, likeliest first: all of it, a fence, or its outermost brackets. */
export function jsonValuesIn(reply: string): Json[] {
  const fenced = [...reply.matchAll(FENCED)].map(([, body = '']) => body).toReversed();
  const bracketed = ['{}', '[]']
    .map((pair) => ({ from: reply.indexOf(pair.charAt(0)), to: reply.lastIndexOf(pair.charAt(1)) }))
    .filter(({ from, to }) => from >= 0 && to > from)
    .sort((a, b) => a.from - b.from)
    .map(({ from, to }) => reply.slice(from, to + 1));

  // The first reading that parses decides, so that a part of a wrong answer never passes for it.
  for (const texts of [[reply], fenced, ...bracketed.map((text) => [text])]) {
    const values = texts.flatMap(parsed);
    if (values.length > 0) return values;
  }
  return [];
}

function parsed(text: string): Json[] {
  try {
    return [parseJson(text)];
  } catch {
    return [];
  }
}
