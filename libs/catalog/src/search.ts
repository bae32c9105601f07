import type { Operation } from './operation.js';

const segmenter = new Intl.Segmenter('und', { granularity: 'word' });

/** Operations that mention any word of the query, best first. An empty query matches all. */
export function searchOperations(operations: Operation[], query: string): Operation[] {
  const words = [...segmenter.segment(query.toLowerCase().replace(/[._]/g, ' '))]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment.replace(/(?<=\p{L}{3})(ies|s|y)$/u, ''));
  if (words.length === 0) return operations;

  return operations
    .map((operation) => ({ operation, score: scoreOf(operation, words) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || a.operation.name.length - b.operation.name.length)
    .map(({ operation }) => operation);
}

function scoreOf({ name, summary, parameters, returns }: Operation, words: string[]): number {
  const fields = [...parameters, ...returns.fields].map((field) => field.name).join(' ');
  const hits = (text: string): number =>
    words.filter((word) => text.toLowerCase().includes(word)).length;
  return 4 * hits(name) + 2 * hits(summary) + hits(fields);
}
