import type { Operation } from '@bx/plugin';
import { distance } from 'fastest-levenshtein';
import { SYNONYMS, termsOf } from './search-terms.js';
import { splitName } from './split-name.js';

const WEIGHTS = { name: 4, summary: 2, connector: 2, detail: 1 };
/** For a term that the query does not have as written: a glossary's, or a near spelling. */
const INDIRECT = 0.6;
const MAX_QUERY_TERMS = 40;

interface Indexed {
  weights: Map<string, number>;
  nameTerms: string[];
}

/**
 * Kept for each operation, not in one index: callers search different parts of the catalog, and
 * the operations that one may not use must not sway the order of those that one may.
 */
const indexed = new WeakMap<Operation, Indexed>();

/** Operations that match any word of the query, best first. An empty query matches all. */
export function searchOperations(operations: Operation[], query: string): Operation[] {
  if (!/[\p{L}\p{N}]/u.test(query)) return operations;
  const entries = operations.map((operation) => ({ operation, ...indexOf(operation) }));
  const wanted = queryTerms(query, operations, entries);

  // A rare word says more than one that most operations have.
  const worths = [...wanted].map(([term, share]) => {
    const holders = entries.filter(({ weights }) => weights.has(term)).length;
    return { term, worth: share * Math.log(1 + entries.length / (holders || 1)) };
  });
  const scoreOf = ({ operation, weights, nameTerms }: (typeof entries)[number]): number => {
    const sum = worths.reduce((all, { term, worth }) => all + worth * (weights.get(term) ?? 0), 0);
    // "invoices" is more likely get_invoices than get_invoice_history, or than delete_invoice.
    const covered = nameTerms.filter((term) => wanted.has(term)).length / (nameTerms.length || 1);
    const kind = operation.effect === 'read' ? (operation.returns.list ? 1.2 : 1.1) : 1;
    return sum * (1 + covered) * kind;
  };

  const exact = query.trim().replace(/^bx\./, '');
  const isNamed = (one: Operation): boolean => one.name === exact || splitName(one)[1] === exact;
  return entries
    .map((entry) => ({
      operation: entry.operation,
      score: isNamed(entry.operation) ? Number.MAX_VALUE : scoreOf(entry),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || a.operation.name.length - b.operation.name.length)
    .map(({ operation }) => operation);
}

function indexOf(operation: Operation): Indexed {
  const known = indexed.get(operation);
  if (known) return known;

  const { summary, description = '', tags = [], parameters, returns, offers = [] } = operation;
  const [connector, name] = splitName(operation);
  const inTables = offers.flatMap((table) => [table, ...table.columns]);
  const fields = [...parameters, ...returns.fields, ...inTables].map((field) => field.name);
  const labels = returns.fields.flatMap((field) => field.description ?? []);
  const weighted = (text: string, weight: number): [string, number][] =>
    termsOf(text).map((term) => [term, weight]);
  // The heaviest come last, and replace the others.
  const weights = new Map([
    ...weighted([description, ...tags, ...fields, ...labels].join(' '), WEIGHTS.detail),
    ...weighted(connector, WEIGHTS.connector),
    ...weighted(summary, WEIGHTS.summary),
    ...weighted(name, WEIGHTS.name),
  ]);
  const entry = { weights, nameTerms: termsOf(name) };
  indexed.set(operation, entry);
  return entry;
}

function queryTerms(
  query: string,
  operations: Operation[],
  entries: Indexed[],
): Map<string, number> {
  const own = [...new Set(termsOf(query))].slice(0, MAX_QUERY_TERMS);
  const explained = [...new Set(operations.map(({ glossary }) => glossary))]
    .flatMap((glossary) => Object.entries(glossary ?? {}))
    .map(([term, meaning]) => ({ terms: termsOf(term), meaning }))
    .filter(({ terms }) => terms.length > 0 && terms.every((term) => own.includes(term)));
  const unknown = own
    .filter((term) => !explained.some(({ terms }) => terms.includes(term)))
    .filter((term) => !entries.some(({ weights }) => weights.has(term)));

  const indirect = [
    ...explained.flatMap(({ meaning }) => termsOf(meaning)),
    ...nearSpellings(unknown, entries),
  ].slice(0, MAX_QUERY_TERMS);
  return new Map([
    ...indirect.map((term) => [term, INDIRECT] as const),
    ...own.map((term) => [term, 1] as const),
  ]);
}

function nearSpellings(unknown: string[], entries: Indexed[]): string[] {
  if (unknown.length === 0) return [];
  const known = new Set(SYNONYMS.keys());
  for (const { weights } of entries) for (const term of weights.keys()) known.add(term);

  const isNear = (term: string, other: string): boolean => {
    if (/^\p{sc=Han}$/u.test(term)) return other.includes(term);
    if (term.length >= 3 && other.startsWith(term)) return true;
    const allowed = term.length >= 6 ? 2 : term.length >= 4 ? 1 : 0;
    return term[0] === other[0] && distance(term, other) <= allowed;
  };
  return [...known]
    .filter((other) => unknown.some((term) => isNear(term, other)))
    .flatMap((term) => SYNONYMS.get(term) ?? term);
}
