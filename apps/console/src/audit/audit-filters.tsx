import type { AuditFilter } from '@bx/contract';
import { Button, Group, NativeSelect, SimpleGrid, Stack, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { IconSearch, IconX } from '@tabler/icons-react';
import { type ReactNode, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useTerm } from '../locale/use-term.js';
import { Problem } from '../ui/states.js';
import { useCheckedForm } from '../ui/use-checked-form.js';
import { MomentInput } from './moment-input.js';

const TYPING_PAUSE_MS = 500;
const TEXT_FILTERS = ['subject', 'onBehalfOf', 'agent', 'operation'] as const;
const ID_FILTERS = ['runId', 'cellId', 'callId', 'sessionId'] as const;

export const FILTERS = [
  ...(['businessId', 'from', 'to', 'kind', 'outcome'] as const),
  ...TEXT_FILTERS,
  ...ID_FILTERS,
] satisfies (keyof AuditFilter)[];

const CHOICES = {
  outcome: [
    'ok',
    'denied',
    'rehearsed',
    'failed',
    'in_doubt',
    'approved',
    'rejected',
    'expired',
    'succeeded',
    'cancelled',
    'repeated',
    'dry_run',
  ],
  kind: [
    'call',
    'call.intent',
    'approval.requested',
    'approval.decided',
    'run.started',
    'run.finished',
    'cell.started',
    'cell.finished',
    'model.request',
    'model.reply',
    'request.denied',
    'sign_in.succeeded',
    'sign_in.refused',
    'key.created',
    'key.revoked',
    'key.refused',
    'audit.read',
    'audit.exported',
    'config.changed',
  ],
};

interface Props {
  filter: AuditFilter;
  onSearch: (filter: AuditFilter) => void;
}

/**
 * The results follow the form. Every search is itself a record, so text counts only once its field
 * is left, and a time once its typing has paused.
 */
export function AuditFilters({ filter, onSearch }: Props): ReactNode {
  const { t } = useTranslation();
  const terms = { outcome: useTerm('status'), kind: useTerm('auditKinds') };
  const [draft, setDraft] = useState(filter);
  const element = useRef<HTMLFormElement>(null);

  // The address changed under the form. What is being typed in another field stays.
  const [applied, setApplied] = useState(filter);
  const moved = differences(applied, filter);
  if (moved.length > 0) {
    setApplied(filter);
    setDraft({ ...draft, ...Object.fromEntries(moved.map((name) => [name, filter[name]])) });
  }

  const search = (wanted: AuditFilter): void =>
    onSearch(Object.fromEntries(FILTERS.map((name) => [name, wanted[name]?.trim()])));
  const form = useCheckedForm(() => search(draft));

  function follow(): void {
    if (element.current) form.check(element.current);
    if (differences(draft, filter).length > 0) search(draft);
  }
  const followSoon = useDebouncedCallback(follow, TYPING_PAUSE_MS);

  // Only a new element forgets a time that is half entered.
  const [clearings, setClearings] = useState(0);
  function clear(): void {
    setDraft({});
    setClearings(clearings + 1);
    followSoon();
    search({});
  }

  const field = (name: keyof AuditFilter) => ({
    label: t(`audit.filter.${name}`),
    value: draft[name] ?? '',
    onChange: ({ target }: { target: { value: string } }) =>
      setDraft({ ...draft, [name]: target.value }),
    onBlur: follow,
  });

  return (
    <form role="search" ref={element} {...form.props}>
      <Stack gap="sm">
        <SimpleGrid cols={{ base: 1, xs: 2, md: 4 }} spacing="sm" verticalSpacing="xs">
          <TextInput
            {...field('businessId')}
            placeholder={t('audit.businessIdHint')}
            leftSection={<IconSearch size={16} />}
          />
          {TEXT_FILTERS.map((name) => (
            <TextInput key={name} {...field(name)} />
          ))}
          {(['from', 'to'] as const).map((name) => (
            <MomentInput
              key={`${name} ${clearings}`}
              {...field(name)}
              onChange={(instant) => {
                setDraft({ ...draft, [name]: instant });
                followSoon();
              }}
            />
          ))}
          {(['kind', 'outcome'] as const).map((name) => (
            <NativeSelect
              key={name}
              {...field(name)}
              onChange={({ target }) => {
                setDraft({ ...draft, [name]: target.value });
                followSoon();
              }}
              data={[...new Set(['', ...CHOICES[name], filter[name] ?? ''])].map((value) => ({
                value,
                label: value ? (terms[name](value) ?? value) : t('audit.any'),
              }))}
            />
          ))}
        </SimpleGrid>
        <Group gap="xs">
          <Button type="submit">{t('common.search')}</Button>
          {(!!form.error || FILTERS.some((name) => filter[name])) && (
            <Button variant="default" onClick={clear}>
              {t('audit.clear')}
            </Button>
          )}
          {ID_FILTERS.filter((name) => filter[name]).map((name) => (
            <Button
              key={name}
              variant="light"
              rightSection={<IconX size={14} aria-label={t('audit.remove')} role="img" />}
              onClick={() => search({ ...filter, [name]: undefined })}
            >
              {t(`audit.filter.${name}`)} {filter[name]?.slice(0, 8)}
            </Button>
          ))}
        </Group>
        <Problem error={form.error} />
      </Stack>
    </form>
  );
}

function differences(one: AuditFilter, other: AuditFilter): (typeof FILTERS)[number][] {
  return FILTERS.filter((name) => (one[name]?.trim() ?? '') !== (other[name]?.trim() ?? ''));
}
