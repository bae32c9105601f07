import { BxError, type FieldIssue, messageOf } from '@bx/contract';
import { Alert, Button, Center, EmptyState, Loader, Skeleton, Stack } from '@mantine/core';
import { type Icon, IconAlertTriangle, IconSearch } from '@tabler/icons-react';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { hasCode } from '../api/queries.js';
import type { Pages } from '../api/use-pages.js';
import { useTerm } from '../locale/use-term.js';
import { FieldIssues } from './field-issues.js';
import { ServerWords } from './server-words.js';

/** After these, asking again is no use, and what was shown before must not stay. */
const REFUSALS = ['forbidden', 'withheld', 'not_found', 'erased', 'invalid_request'];

export function Starting(): ReactNode {
  const { t } = useTranslation();
  return (
    <Center h="100dvh" role="status" aria-label={t('common.loading')}>
      <Loader size="sm" />
    </Center>
  );
}

function Loading(): ReactNode {
  const { t } = useTranslation();
  return (
    <Stack p="md" role="status" aria-label={t('common.loading')}>
      {['35%', '100%', '90%', '65%'].map((width) => (
        <Skeleton key={width} h={14} w={width} />
      ))}
    </Stack>
  );
}

interface EmptyProps {
  icon: Icon;
  title: string;
  hint?: string;
  action?: ReactNode;
}

export function Empty({ icon: Picture, title, hint, action }: EmptyProps): ReactNode {
  return (
    <EmptyState
      size="sm"
      py={48}
      px="md"
      withIndicatorBackground
      icon={<Picture stroke={1.5} />}
      title={title}
      description={hint}
    >
      {action && <EmptyState.Actions>{action}</EmptyState.Actions>}
    </EmptyState>
  );
}

interface EmptyListProps {
  of: 'runs' | 'sessions' | 'scripts' | 'catalog';
  icon: Icon;
  isFiltered: boolean;
}

export function EmptyList({ of, icon, isFiltered }: EmptyListProps): ReactNode {
  const { t } = useTranslation();
  const text = isFiltered ? 'common.noMatch' : (`${of}.empty` as const);
  return <Empty icon={isFiltered ? IconSearch : icon} title={t(text)} hint={t(`${text}Hint`)} />;
}

/** What went wrong, in the reader's language. */
export function Problem({ error, retry }: { error: unknown; retry?: () => unknown }): ReactNode {
  const { t } = useTranslation();
  const term = useTerm('errors');
  if (!error) return null;

  const known = error instanceof BxError ? error : undefined;
  const issues = known?.details.issues as FieldIssue[] | undefined;
  const title = issues ? t('form.check') : (term(known?.code ?? '') ?? t('errors.internal'));
  return (
    <Alert color="red" icon={<IconAlertTriangle />} title={title}>
      {issues ? <FieldIssues issues={issues} /> : <ServerWords>{messageOf(error)}</ServerWords>}
      {retry && !hasCode(error, ...REFUSALS) && (
        <Button mt="xs" size="xs" variant="default" onClick={() => void retry()}>
          {t('common.retry')}
        </Button>
      )}
    </Alert>
  );
}

interface LoadedProps<T> {
  query: UseQueryResult<T> | (Pages<unknown> & { data: T | undefined });
  /** Shown in place of an empty list. */
  empty?: ReactNode;
  children: (data: T) => ReactNode;
}

/** A query in each of its states. If a refresh fails, what it had stays, under the error. */
export function Loaded<T>({ query, empty, children }: LoadedProps<T>): ReactNode {
  const { data, error, refetch } = query as UseQueryResult<T>;
  if (data === undefined && !error) return <Loading />;

  const isShown = data !== undefined && !hasCode(error, ...REFUSALS);
  const isEmpty = Array.isArray(data) && data.length === 0 && empty !== undefined;
  return (
    <>
      <Problem error={error} retry={refetch} />
      {isShown && (isEmpty ? empty : children(data))}
    </>
  );
}

export function LoadMore({ pages }: { pages: Pages<unknown> }): ReactNode {
  const { t } = useTranslation();
  if (!pages.hasNextPage) return null;
  return (
    <Center p="sm">
      <Button
        variant="default"
        size="xs"
        loading={pages.isFetchingNextPage}
        onClick={() => void pages.fetchNextPage()}
      >
        {t('common.loadMore')}
      </Button>
    </Center>
  );
}
