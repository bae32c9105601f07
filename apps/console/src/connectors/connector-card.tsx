import type { Connector, ConnectorHealth } from '@bx/contract';
import { Alert, Anchor, Box, Group, SimpleGrid, Text, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { CellPart } from '../cells/cell-part.js';
import { useFormats } from '../locale/formats.js';
import { useTerm } from '../locale/use-term.js';
import { useMe } from '../sign-in/me.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Panel } from '../ui/panel.js';
import { Loaded } from '../ui/states.js';
import { Tag } from '../ui/status.js';
import { Mono, Prose } from '../ui/text.js';
import { FromNow, Time } from '../ui/time.js';

const COLORS = {
  answering: 'green',
  failing: 'red',
  unavailable: 'red',
  paused: 'yellow',
  unused: 'gray',
  disabled: 'gray',
};

const KIND_NAMES = {
  openapi: 'OpenAPI',
  odata: 'OData',
  mcp: 'MCP',
  sql: 'SQL',
  http: 'HTTP',
  plugin: 'Plugin',
};

export function ConnectorCard({ connector }: { connector: Connector }): ReactNode {
  const { t } = useTranslation();
  const { can } = useMe();
  const { name, kind, status, pausedUntil, disabledInConfig } = connector;
  const health = useQuery({
    queryKey: ['connectors', name],
    queryFn: () => client.connectorHealth(name),
    refetchInterval: 30_000,
  });
  const state = status === 'enabled' ? (pausedUntil ? 'paused' : health.data?.state) : status;

  const title = (
    <Group component="span" gap="xs">
      {name}
      <Tag>{KIND_NAMES[kind]}</Tag>
    </Group>
  );
  const aside = (
    <Group gap="sm">
      {state && <Tag color={COLORS[state]}>{t(`connectors.states.${state}`)}</Tag>}
      {can.administer && !disabledInConfig && <Switch connector={connector} />}
    </Group>
  );
  return (
    <article aria-label={name}>
      <Panel flush title={title} aside={aside}>
        <Obstacle connector={connector} />
        <Loaded query={health}>{(known) => <Health connector={connector} health={known} />}</Loaded>
      </Panel>
    </article>
  );
}

function Obstacle({ connector }: { connector: Connector }): ReactNode {
  const { t } = useTranslation();
  const { time } = useFormats();
  const { status, disabledAt, disabledBy, reason, pausedUntil } = connector;
  const moment = (at: string): string => time(at, { dateStyle: 'medium', timeStyle: 'medium' });

  const turnedOff = disabledAt
    ? t('connectors.offBy', { subject: disabledBy, time: moment(disabledAt) })
    : t('connectors.offInConfig');
  const title = {
    disabled: turnedOff,
    unavailable: t('connectors.notLoaded'),
    enabled: pausedUntil && t('connectors.pausedUntil', { time: moment(pausedUntil) }),
  }[status];
  return (
    title && (
      <Alert
        role="note"
        radius={0}
        color={status === 'unavailable' ? 'red' : 'yellow'}
        title={title}
      >
        {reason && <Prose>{reason}</Prose>}
      </Alert>
    )
  );
}

function Health({
  connector,
  health,
}: {
  connector: Connector;
  health: ConnectorHealth;
}): ReactNode {
  const { t } = useTranslation();
  const { count, duration } = useFormats();
  const { calls, failures, medianMs, lastSuccessAt, errors } = health;
  const figures: [string, ReactNode][] = [
    [t('access.operations'), count(connector.operations)],
    [t('connectors.failures'), calls > 0 ? t('connectors.ofCalls', { failures, calls }) : '–'],
    [t('connectors.median'), duration(medianMs)],
    [t('connectors.lastSuccess'), lastSuccessAt ? <FromNow at={lastSuccessAt} /> : '–'],
  ];
  return (
    <>
      <SimpleGrid component="dl" cols={{ base: 2, sm: 4 }} m={0} p="md">
        {figures.map(([label, value]) => (
          <div key={label}>
            <Text component="dt" c="dimmed">
              {label}
            </Text>
            <Box component="dd" m={0} fw={500}>
              {value}
            </Box>
          </div>
        ))}
      </SimpleGrid>
      {errors.length > 0 && (
        <CellPart title={t('connectors.errors')} isFolded={failures === 0}>
          <Errors errors={errors} />
        </CellPart>
      )}
    </>
  );
}

function Errors({ errors }: Pick<ConnectorHealth, 'errors'>): ReactNode {
  const { t } = useTranslation();
  const meaning = useTerm('systemFailures');
  const columns: Column<ConnectorHealth['errors'][number]>[] = [
    {
      title: t('connectors.error'),
      grows: true,
      cell: ({ code, status }) =>
        status ? t('connectors.answered', { status }) : (meaning(code) ?? code),
    },
    {
      title: t('audit.time'),
      cell: ({ seq, at, operation }) => (
        <Anchor component={Link} to={`/audit?operation=${operation}&record=${seq}`}>
          <Time at={at} />
        </Anchor>
      ),
    },
    { title: t('common.operation'), cell: ({ operation }) => <Mono>{operation}</Mono> },
    { title: t('common.person'), cell: ({ subject }) => subject },
  ];
  return <DataTable label={t('connectors.errors')} rows={errors} columns={columns} />;
}

function Switch({ connector: { name, status } }: { connector: Connector }): ReactNode {
  const { t } = useTranslation();
  const [reason, setReason] = useState('');
  const way = status === 'disabled' ? 'enable' : 'disable';

  async function turn(): Promise<void> {
    await client[`${way}Connector`](name, reason.trim() || undefined);
    setReason('');
    await queries.invalidateQueries({ queryKey: ['connectors'], exact: true });
  }
  return (
    <ConfirmButton
      size="xs"
      label={t(`connectors.${way}.action`)}
      question={t(`connectors.${way}.question`, { name })}
      color={way === 'disable' ? 'red' : undefined}
      act={turn}
    >
      <Text>{t(`connectors.${way}.effect`)}</Text>
      <TextInput
        data-autofocus
        label={t('connectors.reason')}
        description={t('connectors.reasonHint')}
        maxLength={500}
        value={reason}
        onChange={({ target }) => setReason(target.value)}
      />
    </ConfirmButton>
  );
}
