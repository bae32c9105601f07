import type { List } from '@bx/contract';
import { useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';

const PAGE_SIZE = 50;

export type Pages<T> = UseInfiniteQueryResult<T[]>;

interface Refreshing {
  refetchInterval?: number | false;
  staleTime?: number;
  gcTime?: number;
}

/** A list that grows by a page whenever the reader asks for more. */
export function usePages<T>(
  queryKey: unknown[],
  fetchPage: (page: { cursor?: string; limit: number }) => Promise<List<T>>,
  refreshing: Refreshing = {},
): Pages<T> {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => fetchPage({ cursor: pageParam, limit: PAGE_SIZE }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    ...refreshing,
  });
}
