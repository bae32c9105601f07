import type { Schedule } from '@bx/contract';
import { Anchor, Group, Text } from '@mantine/core';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { client } from '../api/client.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { revealHidden } from '../ui/reveal-hidden.js';
import { Tag } from '../ui/status.js';
import { FromNow } from '../ui/time.js';
import { When } from './when.js';

export function useSchedules(): UseQueryResult<Schedule[]> {
  return useQuery({
    queryKey: ['schedules'],
    queryFn: () => client.schedules(),
    refetchInterval: 30_000,
  });
}

export function ScheduleTable({ schedules }: { schedules: Schedule[] }): ReactNode {
  const { t } = useTranslation();
  const workOf = ({ id, script, version, goal = '', withheld }: Schedule): string => {
    if (script) return `${script} v${version}`;
    return withheld
      ? `${t('withheld.text')} (${id.slice(0, 8)})`
      : revealHidden(goal.slice(0, 300));
  };
  const columns: Column<Schedule>[] = [
    {
      title: t('schedules.work'),
      grows: true,
      cell: (schedule) => (
        <>
          <Anchor component={Link} to={`/schedules/${schedule.id}`} lineClamp={1}>
            {workOf(schedule)}
          </Anchor>
          <Text c="dimmed">
            <When cron={schedule.cron} /> · {schedule.timezone}
          </Text>
        </>
      ),
    },
    { title: t('common.status'), cell: (schedule) => <ScheduleStatus of={schedule} /> },
    { title: t('schedules.owner'), cell: ({ subject }) => subject },
    {
      title: t('schedules.next'),
      cell: ({ nextRunAt }) => nextRunAt && <FromNow at={nextRunAt} />,
    },
  ];
  return <DataTable label={t('schedules.title')} rows={schedules} columns={columns} />;
}

export function ScheduleStatus({ of: { status, notice, dryRun } }: { of: Schedule }): ReactNode {
  const { t } = useTranslation();
  return (
    <Group gap={6} wrap="nowrap">
      <Tag color={status === 'active' ? 'green' : 'gray'}>{t(`schedules.${status}`)}</Tag>
      {notice && <Tag color="red">{t('schedules.needsAttention')}</Tag>}
      {dryRun && <Tag>{t('status.dry_run')}</Tag>}
    </Group>
  );
}
