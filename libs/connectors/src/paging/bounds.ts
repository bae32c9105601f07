import type { PagingConfig } from '@bx/config';
import { wordsOf } from './envelope.js';
import { detectSize, type QueryParameter, unqualified } from './paging-plan.js';

const TOKEN = /\b(cursor|bookmark|scroll|continu(e|ation)|resum(e|ption))\b|^(start|next) .*token$/;
const KEY = /\bmarker\b|^(since|after|before|max|from|start|begin|last|next) (id|key|seq)$/;
const COUNTER =
  /^(page|pagin(g|ation)|pg|offset$)\b|^(since|after|before|max|from|start|begin|last|next) (row|rec|record|index|pos|position)$/;
/** Each of these alone may be a filter. */
const WINDOWS = [
  [/^_start$/, /^_end$/],
  [/^first$/, /^max$/],
  [/^p$/, /^ps$/],
] as const;
const DESCRIBES_PAGING =
  /paginat|paging|(next|previous|per|which) (page|batch)|page (number|of)|to skip|分页|页码/i;
const START = /^(from|start|begin|first)$/;
const END = /^(to|end|stop|until|last)( (row|rec|record|index|pos|position))?$/;
const DESCRIBES_FILTER = /\b(date|time(stamp)?|epoch|unix|year|amount|price)s?\b/i;

/** What is known of a read that has no position, and so may be cut short. */
export interface Bounds {
  size?: QueryParameter;
  unexplained?: Unexplained;
  /** The most rows that config says one answer has. A system that links its pages has no cap. */
  cap?: number;
}

/** A parameter that may be paging of a kind that bx does not know. */
export interface Unexplained {
  name: string;
  /** A `start`, such as `from`, is more often a filter, and only its effect shows that it pages. */
  takes: 'token' | 'key' | 'counter' | 'start';
  /** The parameter that closes its window. */
  end?: string;
}

export function boundsOf(query: QueryParameter[], configured?: PagingConfig): Bounds {
  const { limit } = detectSize(query);
  const others = query.filter(({ name, schema }) => name !== limit && schema.type !== 'boolean');
  const cap =
    configured?.style === 'capped' ? configured.size : configured?.style === 'link' && Infinity;
  return {
    size: query.find(({ name }) => name === limit),
    unexplained: unexplainedIn(others, !!limit),
    cap: cap || undefined,
  };
}

/** The parameters that bx may set, to learn whether the list goes on. */
export function probedParameters({ size, unexplained }: Bounds): string[] {
  return [size?.name, unexplained?.name, unexplained?.end].filter((name) => name !== undefined);
}

function unexplainedIn(query: QueryParameter[], hasSize: boolean): Unexplained | undefined {
  const has = (wanted: RegExp): boolean => query.some(({ name }) => wanted.test(name));
  const [windowStart] = WINDOWS.find((pair) => pair.every(has)) ?? [];
  const kindOf = (parameter: QueryParameter): Unexplained['takes'] | undefined => {
    const { name, description, takesNumbers } = parameter;
    const words = ownWords(parameter);
    if (TOKEN.test(words)) return 'token';
    if (KEY.test(words) || (hasSize && name === 'after')) return 'key';
    if (COUNTER.test(words) || DESCRIBES_PAGING.test(description) || windowStart?.test(name))
      return takesNumbers ? 'counter' : 'token';
    return START.test(words) && mayCountRows(parameter) ? 'start' : undefined;
  };
  const end = query.find((one) => END.test(ownWords(one)) && mayCountRows(one))?.name;
  const found = query.flatMap((one) => {
    const takes = kindOf(one);
    return takes ? { name: one.name, takes, end } : [];
  });
  return found.find(({ takes }) => takes !== 'start') ?? found[0];
}

function mayCountRows({ takesNumbers, description, schema }: QueryParameter): boolean {
  return takesNumbers && !DESCRIBES_FILTER.test(`${schema.format} ${description}`);
}

function ownWords(parameter: QueryParameter): string {
  const { name } = parameter;
  return wordsOf(/^pag/i.test(name) ? name : unqualified(parameter));
}
