import { type Comparison, countFields, isLeftOut } from './compare-change.js';

export type Concern = 'failed' | 'doubted' | 'odd' | 'unseen' | 'irreversible';

/** Some of a request's writes, which the reader can look at by themselves. */
export interface Facet<Name extends string = string> {
  kind: 'concern' | 'status' | 'operation' | 'field';
  name: Name;
  writes: number;
  matches: (write: Comparison) => boolean;
}

const FOLLOW_OTHERS = ['other_write_failed', 'not_reached'];

/** What deserves a look, the gravest first. */
export function concernsOf(all: Comparison[], odd: Map<Comparison, unknown>): Facet<Concern>[] {
  const tests: [Concern, Facet['matches']][] = [
    ['failed', ({ change: { failure } }) => !!failure && !FOLLOW_OTHERS.includes(failure.code)],
    ['doubted', ({ change }) => !!change.doubts?.length],
    ['odd', (write) => odd.has(write)],
    ['unseen', ({ change }) => !!(change.outOfScope ?? change.hiddenFields)],
    ['irreversible', ({ change }) => !!change.irreversible && !isLeftOut(change)],
  ];
  return tests.flatMap(([name, matches]) => {
    const writes = all.filter(matches).length;
    return writes > 0 ? { kind: 'concern', name, writes, matches } : [];
  });
}

export function facetsOf(all: Comparison[]): Facet[] {
  const by = (kind: Facet['kind'], nameOf: (write: Comparison) => string): Facet[] =>
    [...Map.groupBy(all, nameOf)].map(([name, { length }]) => {
      return { kind, name, writes: length, matches: (write) => nameOf(write) === name };
    });
  const statuses = by('status', ({ change }) => (change.struck ? 'struck' : change.status));
  return [
    ...(statuses.length > 1 ? statuses : []),
    ...by('operation', ({ change }) => change.operation),
    ...countFields(all).map<Facet>(([name, writes]) => ({
      kind: 'field',
      name,
      writes,
      matches: ({ kind, fields }) => kind !== 'delete' && fields.some((one) => one.name === name),
    })),
  ];
}

export function idOf({ kind, name }: Facet): string {
  return `${kind} ${name}`;
}
