import type { Access } from '@bx/contract';
import { Group, SimpleGrid, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useTerm } from '../locale/use-term.js';
import { Panel } from '../ui/panel.js';
import { Tag } from '../ui/status.js';
import { Mono } from '../ui/text.js';

/** What holds for the roles whichever operation they call. */
export function RoleRules({ access }: { access: Access }): ReactNode {
  const { t } = useTranslation();
  const patternName = useTerm('textPatterns');
  const { masks, maskExceptions, textMasks, rows, confidential } = access;

  const maskItems = [
    ...masks.map(({ field, kind }) => <Masked name={<Mono>{field}</Mono>} kind={kind} />),
    ...textMasks.map(({ pattern, kind }) => (
      <Masked name={t('access.inText', { what: patternName(pattern) ?? pattern })} kind={kind} />
    )),
    ...maskExceptions.map(({ role, fields }) => (
      <Rule about={t('access.exceptions', { role })}>
        <Mono>{fields.join(', ')}</Mono>
      </Rule>
    )),
  ];
  const rowItems = rows.map(({ role, operations, where, via }) => (
    <Rule about={`${role} · ${operations.join(', ')}`}>
      {via ? t('access.via', via) : <Mono>{where}</Mono>}
    </Rule>
  ));
  const flowItems = confidential.map(({ operations, notTo }) => (
    <Rule about={t('access.afterReading', { operations: operations.join(', ') })}>
      <Tag color="red">{t('status.denied')}</Tag> <Mono>{notTo.join(', ')}</Mono>
    </Rule>
  ));

  return (
    <SimpleGrid cols={{ base: 1, md: 3 }}>
      <Rules title={t('catalog.masks')} none={t('access.noMasks')} items={maskItems} />
      <Rules title={t('access.rowRules')} none={t('access.noRowRules')} items={rowItems} />
      <Rules title={t('access.confidential')} none={t('access.noConfidential')} items={flowItems} />
    </SimpleGrid>
  );
}

function Rules({
  title,
  none,
  items,
}: {
  title: string;
  none: string;
  items: ReactNode[];
}): ReactNode {
  return (
    <Panel title={title}>
      <Stack gap="xs" style={{ overflowWrap: 'anywhere' }}>
        {items.length === 0 && <Text c="dimmed">{none}</Text>}
        {items.map((item, place) => (
          <div key={place}>{item}</div>
        ))}
      </Stack>
    </Panel>
  );
}

function Masked({ name, kind }: { name: ReactNode; kind: string }): ReactNode {
  const kindName = useTerm('maskKinds');
  return (
    <Group justify="space-between" gap="xs" wrap="nowrap">
      <span>{name}</span>
      <Tag>{kindName(kind) ?? kind}</Tag>
    </Group>
  );
}

function Rule({ about, children }: { about: string; children: ReactNode }): ReactNode {
  return (
    <>
      <Text c="dimmed">{about}</Text>
      {children}
    </>
  );
}
