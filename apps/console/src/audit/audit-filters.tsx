import type { AuditFilter } from '@bx/contract';
import { Button, Group, NativeSelect, SimpleGrid, Stack, TextInput } from '@mantine/core';
import { IconSearch, IconX } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useTerm } from '../locale/use-term.js';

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

/** Nothing is asked until the form is sent, because every search is itself a record. */
export function AuditFilters({ filter, onSearch }: Props): ReactNode {
  const { t } = useTranslation();
  const terms = { outcome: useTerm('status'), kind: useTerm('auditKinds') };
  const [draft, setDraft] = useState(filter);

  // The address changed under the form, by a link or the Back button.
  const [applied, setApplied] = useState(filter);
  if (FILTERS.some((name) => applied[name] !== filter[name])) {
    setApplied(filter);
    setDraft(filter);
  }

  const field = (name: keyof AuditFilter) => ({
    label: t(`audit.filter.${name}`),
    value: draft[name] ?? '',
    onChange: ({ target }: { target: { value: string } }) =>
      setDraft({ ...draft, [name]: target.value }),
  });
  const search = (wanted: AuditFilter): void =>
    onSearch(Object.fromEntries(FILTERS.map((name) => [name, wanted[name]?.trim()])));

  return (
    <form
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        search(draft);
      }}
    >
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
            <TextInput
              key={`${name} ${filter[name]}`}
              type="datetime-local"
              label={t(`audit.filter.${name}`)}
              max="8999-12-31T23:59"
              defaultValue={toLocalTime(filter[name])}
              onChange={({ target }) => setDraft({ ...draft, [name]: toInstant(target.value) })}
            />
          ))}
          {(['kind', 'outcome'] as const).map((name) => (
            <NativeSelect
              key={name}
              {...field(name)}
              data={[...new Set(['', ...CHOICES[name], filter[name] ?? ''])].map((value) => ({
                value,
                label: value ? (terms[name](value) ?? value) : t('audit.any'),
              }))}
            />
          ))}
        </SimpleGrid>
        <Group gap="xs">
          <Button type="submit">{t('common.search')}</Button>
          {FILTERS.some((name) => filter[name]) && (
            <Button variant="default" onClick={() => search({})}>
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
      </Stack>
    </form>
  );
}

/** The address holds instants, so a shared link means the same in every time zone. */
function toInstant(localTime: string): string {
  return new Date(localTime).toJSON() ?? '';
}

function toLocalTime(instant = ''): string {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? '';
}
