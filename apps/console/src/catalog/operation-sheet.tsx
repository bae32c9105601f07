import type { CatalogEntry, CatalogField, CatalogView } from '@bx/contract';
import { Group, Stack, Tabs, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { CodeBlock } from '../ui/code-block.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Facts } from '../ui/facts.js';
import { Panel } from '../ui/panel.js';
import { SheetSection, SideSheet } from '../ui/side-sheet.js';
import { Loaded } from '../ui/states.js';
import { Status, Tag } from '../ui/status.js';
import { Mono, Prose } from '../ui/text.js';

interface Props {
  name: string;
  view: CatalogView;
  onClose: () => void;
}

export function OperationSheet({ name, view, onClose }: Props): ReactNode {
  const query = useQuery({
    queryKey: ['operation', name, view],
    queryFn: () => client.catalogEntry(name, view),
  });
  return (
    <SideSheet title={name} onClose={onClose}>
      <Loaded query={query}>{(entry) => <Operation entry={entry} />}</Loaded>
    </SideSheet>
  );
}

function Operation({ entry }: { entry: CatalogEntry }): ReactNode {
  const { t } = useTranslation();
  const { summary, description, access, reasons, masks, rows, parameters, returns, text } = entry;

  const maskList = masks.map(({ path, kind, role }, place) => (
    <Group key={place} gap={6}>
      <Mono>{path}</Mono>
      <Tag>{kind}</Tag>
      <Text span c="dimmed">
        {role}
      </Text>
    </Group>
  ));
  const scopeList = rows.map(({ role, rule }, place) => (
    <div key={place}>
      <Mono>{rule}</Mono>{' '}
      <Text span c="dimmed">
        {role}
      </Text>
    </div>
  ));

  return (
    <>
      <Prose>{description ?? summary}</Prose>
      <Facts
        of={[
          [t('catalog.access'), <Status of={access} />],
          [t('catalog.why'), reasons.length > 0 && <Prose>{reasons.join('\n')}</Prose>],
          [t('catalog.masks'), masks.length > 0 && <Stack gap={4}>{maskList}</Stack>],
          [t('catalog.rows'), rows.length > 0 && <Stack gap={4}>{scopeList}</Stack>],
        ]}
      />
      <Fields title={t('common.parameters')} fields={parameters} />
      <Fields
        title={t(returns.list ? 'catalog.returnsList' : 'catalog.returns')}
        fields={returns.fields}
      />
      <SheetSection title={t('catalog.modelSees')}>
        <Tabs defaultValue="python">
          <Tabs.List>
            <Tabs.Tab value="python">Python</Tabs.Tab>
            <Tabs.Tab value="javascript">JavaScript</Tabs.Tab>
          </Tabs.List>
          {Object.entries(text).map(([language, code]) => (
            <Tabs.Panel key={language} value={language}>
              <CodeBlock code={code} language="text" />
            </Tabs.Panel>
          ))}
        </Tabs>
      </SheetSection>
    </>
  );
}

function Fields({ title, fields }: { title: string; fields: CatalogField[] }): ReactNode {
  const { t } = useTranslation();
  if (fields.length === 0) return null;

  const columns: Column<CatalogField>[] = [
    {
      title: t('common.name'),
      cell: ({ name, required }) => (
        <>
          <Mono>{name}</Mono> {required && <Tag color="blue">{t('catalog.required')}</Tag>}
        </>
      ),
    },
    {
      title: t('catalog.type'),
      grows: true,
      cell: ({ type, description }) => (
        <>
          <Mono>{type}</Mono>
          {description && <Text c="dimmed">{description}</Text>}
        </>
      ),
    },
  ];
  return (
    <SheetSection title={title}>
      <Panel flush>
        <DataTable label={title} rows={fields} columns={columns} />
      </Panel>
    </SheetSection>
  );
}
