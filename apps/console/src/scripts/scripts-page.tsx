import type { ScriptSummary } from '@bx/contract';
import { Anchor, Text, TextInput } from '@mantine/core';
import { IconScript, IconSearch } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { client } from '../api/client.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Page } from '../ui/page.js';
import { Panel, Toolbar } from '../ui/panel.js';
import { revealHidden } from '../ui/reveal-hidden.js';
import { EmptyList, Loaded } from '../ui/states.js';
import { Mono } from '../ui/text.js';
import { Time } from '../ui/time.js';

export default function ScriptsPage(): ReactNode {
  const { t } = useTranslation();
  const [search, setSearch] = useState('');
  const words = search.trim().toLowerCase();
  const query = useQuery({
    queryKey: ['scripts'],
    queryFn: () => client.scripts(),
    select: (all) =>
      all.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(words)),
  });

  const columns: Column<ScriptSummary>[] = [
    {
      title: t('common.name'),
      cell: ({ name }) => (
        <Anchor component={Link} to={`/scripts/${name}`}>
          <Mono>{name}</Mono>
        </Anchor>
      ),
    },
    {
      title: t('common.description'),
      grows: true,
      cell: ({ description, withheld }) => (
        <Text lineClamp={2}>{withheld ? t('withheld.text') : revealHidden(description)}</Text>
      ),
    },
    { title: t('scripts.version'), isNumber: true, cell: ({ version }) => version },
    { title: t('scripts.savedBy'), cell: ({ subject }) => subject },
    { title: t('scripts.savedAt'), cell: ({ createdAt }) => <Time at={createdAt} /> },
  ];
  const empty = <EmptyList of="scripts" icon={IconScript} isFiltered={Boolean(words)} />;

  return (
    <Page title={t('scripts.title')} lead={t('scripts.lead')}>
      <Panel flush>
        <Toolbar>
          <TextInput
            type="search"
            flex="0 1 22rem"
            aria-label={t('common.search')}
            placeholder={t('catalog.searchHint')}
            leftSection={<IconSearch size={16} />}
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
        </Toolbar>
        <Loaded query={query} empty={empty}>
          {(rows) => <DataTable label={t('scripts.title')} rows={rows} columns={columns} />}
        </Loaded>
      </Panel>
    </Page>
  );
}
