import type { Access, CatalogView, OperationAccess } from '@bx/contract';
import { Anchor, Chip, Group, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { IconLock, IconSearch } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { usePages } from '../api/use-pages.js';
import { useUrlState } from '../api/use-url-state.js';
import { OperationSheet } from '../catalog/operation-sheet.js';
import { useFormats } from '../locale/formats.js';
import { Facts } from '../ui/facts.js';
import { Panel, Toolbar } from '../ui/panel.js';
import { EmptyList, Loaded, LoadMore } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { Mono } from '../ui/text.js';
import classes from './operation-list.module.css';

const KINDS = ['read', 'unattended', 'approval', 'denied'] as const;

interface Props {
  view: CatalogView;
  counts: Access['operations'];
}

export function OperationList({ view, counts }: Props): ReactNode {
  const { t } = useTranslation();
  const { count } = useFormats();
  const [{ q, access: wanted, operation }, change] = useUrlState(['q', 'access', 'operation']);
  const access = KINDS.find((kind) => kind === wanted);
  const search = useDebouncedCallback((q: string) => change({ q }, { replace: true }), 250);
  const filter = { ...view, q, access };
  const pages = usePages(['access', 'operations', filter], (page) =>
    client.operationAccessPage({ ...page, ...filter }),
  );

  const empty = <EmptyList of="catalog" icon={IconLock} isFiltered={Boolean(q || access)} />;
  const itemOf = (one: OperationAccess): ReactNode => (
    <li key={one.name}>
      <Group gap="2px 8px">
        <Anchor
          component="button"
          ta="left"
          mih={24}
          onClick={() => change({ operation: one.name })}
        >
          <Mono>{one.name}</Mono>
        </Anchor>
        <Status of={one.access} />
      </Group>
      <Limits of={one} />
    </li>
  );

  return (
    <Panel flush title={t('access.operations')}>
      <Toolbar>
        <Group gap={6} flex="3 1 16rem" mih={36} role="group" aria-label={t('catalog.access')}>
          {KINDS.map((kind) => (
            <Chip
              key={kind}
              radius="sm"
              variant="outline"
              checked={kind === access}
              onChange={(isOn) => change({ access: isOn ? kind : undefined })}
            >
              {t(`status.${kind}`)} · {count(counts[kind])}
            </Chip>
          ))}
        </Group>
        <TextInput
          type="search"
          flex="1 1 14rem"
          aria-label={t('common.search')}
          placeholder={t('catalog.searchHint')}
          leftSection={<IconSearch size={16} />}
          maxLength={500}
          defaultValue={q}
          onChange={({ target }) => search(target.value)}
        />
      </Toolbar>
      <Loaded query={pages} empty={empty}>
        {(items) => (
          <ul className={classes.operations} aria-label={t('access.operations')}>
            {items.map(itemOf)}
          </ul>
        )}
      </Loaded>
      <LoadMore pages={pages} />
      {operation && (
        <OperationSheet
          name={operation}
          view={view}
          onClose={() => change({ operation: undefined })}
        />
      )}
    </Panel>
  );
}

function Limits({ of }: { of: OperationAccess }): ReactNode {
  const { t } = useTranslation();
  const { masks, rows, tables, approvalRules, flows } = of;
  const list = (names: string[] = [], between = ', '): ReactNode =>
    names.length > 0 && <Mono>{[...new Set(names)].join(between)}</Mono>;
  const tablesThat = (areDenied: boolean): ReactNode =>
    list(tables.filter(({ isDenied }) => isDenied === areDenied).map(({ name }) => name));

  // All of one role's rules must hold, and any one role is enough.
  const conditions = [...Map.groupBy(rows, ({ role }) => role)].map(([role, rules]) => (
    <div key={role}>
      {list(
        rules.map(({ rule }) => (rules.length > 1 ? `(${rule})` : rule)),
        ' && ',
      )}{' '}
      ({role})
    </div>
  ));
  const { extent = 'fields', fields = [], trusted = [] } = flows?.untrusted ?? {};
  const untrusted = extent === 'fields' ? list(fields) : t(`access.extents.${extent}`);

  return (
    <Facts
      of={[
        [t('access.limits.masked'), list(masks.map(({ path }) => path))],
        [t('access.limits.rows'), conditions.length > 0 && conditions],
        [t('access.limits.filteredTables'), tablesThat(false)],
        [t('access.limits.deniedTables'), tablesThat(true)],
        [t('access.limits.approvalRules'), approvalRules.join(', ')],
        [t('access.limits.untrusted'), untrusted],
        [t('access.limits.trusted'), extent !== 'fields' && list(trusted)],
        [t('access.limits.destinations'), list(flows?.destinations)],
        [t('access.limits.notTo'), list(flows?.notTo)],
      ]}
    />
  );
}
