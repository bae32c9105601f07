import type { CatalogItem } from '@bx/contract';
import { Anchor, Checkbox, NativeSelect, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { IconBook2, IconSearch } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { usePages } from '../api/use-pages.js';
import { useUrlState } from '../api/use-url-state.js';
import { useMe } from '../sign-in/me.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Page } from '../ui/page.js';
import { Panel, Toolbar } from '../ui/panel.js';
import { EmptyList, Loaded, LoadMore } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { Mono } from '../ui/text.js';

import { useAgents, useRoleNames } from './directory.js';
import { OperationSheet } from './operation-sheet.js';

export default function CatalogPage(): ReactNode {
  const { t } = useTranslation();
  const { can } = useMe();
  const agents = useAgents().data ?? [];
  const roles = useRoleNames().names;
  const [{ q, role, agent, only, operation }, change] = useUrlState([
    'q',
    'role',
    'agent',
    'only',
    'operation',
  ]);
  const search = useDebouncedCallback(
    (words: string) => change({ q: words }, { replace: true }),
    250,
  );

  // An auditor's own roles may allow nothing, and what a role is denied is half of the picture.
  const filter = { q, role, agent, denied: (can.audit && !only) || undefined };
  const pages = usePages(['catalog', filter], (page) => client.catalogPage({ ...page, ...filter }));

  const columns: Column<CatalogItem>[] = [
    {
      title: t('common.operation'),
      cell: ({ name }) => (
        <Anchor component="button" onClick={() => change({ operation: name })}>
          <Mono>{name}</Mono>
        </Anchor>
      ),
    },
    { title: t('catalog.summary'), grows: true, cell: ({ summary }) => summary },
    { title: t('catalog.effect'), cell: ({ effect }) => t(`catalog.${effect}`) },
    {
      title: role ? t('catalog.accessOf', { role }) : t('catalog.yourAccess'),
      cell: ({ access }) => <Status of={access} />,
    },
  ];
  const empty = <EmptyList of="catalog" icon={IconBook2} isFiltered={Boolean(q)} />;

  return (
    <Page title={t('catalog.title')} lead={t('catalog.lead')}>
      <Panel flush>
        <Toolbar>
          <TextInput
            type="search"
            flex="1 1 16rem"
            label={t('common.search')}
            placeholder={t('catalog.searchHint')}
            leftSection={<IconSearch size={16} />}
            maxLength={500}
            defaultValue={q}
            onChange={({ target }) => search(target.value)}
          />
          {can.audit && (
            <NativeSelect
              label={t('catalog.viewAs')}
              value={role ?? ''}
              onChange={({ target }) => change({ role: target.value })}
              data={[{ value: '', label: t('catalog.myRoles') }, ...roles]}
            />
          )}
          <NativeSelect
            label={t('common.agent')}
            value={agent ?? ''}
            onChange={({ target }) => change({ agent: target.value })}
            data={[{ value: '', label: t('common.anyAgent') }, ...agents.map(({ name }) => name)]}
          />
          {can.audit && (
            <Checkbox
              mb={8}
              label={t('catalog.hideDenied')}
              checked={Boolean(only)}
              onChange={({ target }) => change({ only: target.checked ? 'allowed' : undefined })}
            />
          )}
        </Toolbar>
        <Loaded query={pages} empty={empty}>
          {(items) => <DataTable label={t('catalog.title')} rows={items} columns={columns} />}
        </Loaded>
        <LoadMore pages={pages} />
      </Panel>
      {operation && (
        <OperationSheet
          name={operation}
          view={{ role, agent }}
          onClose={() => change({ operation: undefined })}
        />
      )}
    </Page>
  );
}
