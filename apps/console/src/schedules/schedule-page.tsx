import type { Schedule } from '@bx/contract';
import { Alert, Anchor, Button, Text } from '@mantine/core';
import { IconBolt, IconPlayerPause, IconPlayerPlay, IconTrash } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, useNavigate, useParams } from 'react-router';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { submitOnce } from '../api/submit-once.js';
import { useMe } from '../sign-in/me.js';
import { JsonBlock } from '../ui/code-block.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { Dialog } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { Page } from '../ui/page.js';
import { Columns, Panel } from '../ui/panel.js';
import { ServerWords } from '../ui/server-words.js';
import { Loaded, Problem } from '../ui/states.js';
import { Mono, Prose } from '../ui/text.js';
import { Time } from '../ui/time.js';
import { WithheldNote } from '../ui/withheld-note.js';
import { ScheduleHistory } from './schedule-history.js';
import { ScheduleStatus } from './schedule-table.js';
import { When } from './when.js';

export default function SchedulePage(): ReactNode {
  const { t } = useTranslation();
  const me = useMe();
  const { id = '' } = useParams();
  const query = useQuery({
    queryKey: ['schedules', id],
    queryFn: () => client.getSchedule(id),
    refetchInterval: 10_000,
  });
  const known = query.data;
  const mayChange = known && (known.subject === me.subject || me.can.administer);

  return (
    <Page
      title={t('schedules.one', { id: id.slice(0, 8) })}
      back={{ to: '/schedules', label: t('schedules.title') }}
      badge={known && <ScheduleStatus of={known} />}
      actions={mayChange && <Actions schedule={known} />}
    >
      <Loaded query={query}>
        {(schedule) => (
          <Columns side={<Details schedule={schedule} />}>
            {schedule.notice && (
              <Alert color="red" role="note" title={t(`schedules.notice.${schedule.status}`)}>
                <ServerWords>{schedule.notice.message}</ServerWords>
              </Alert>
            )}
            <Work schedule={schedule} />
            <ScheduleHistory id={id} />
          </Columns>
        )}
      </Loaded>
    </Page>
  );
}

function Actions({ schedule: { id, status, subject } }: { schedule: Schedule }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const isActive = status === 'active';
  const refresh = (): Promise<void> => queries.invalidateQueries({ queryKey: ['schedules', id] });
  const turn = useMutation({
    mutationFn: () => (isActive ? client.pauseSchedule(id) : client.resumeSchedule(id)),
    onSuccess: refresh,
  });
  const turnLabel = t(isActive ? 'schedules.pause' : 'schedules.resume');

  async function runNow(): Promise<void> {
    await submitOnce({ runSchedule: id }, (idempotencyKey) =>
      client.runSchedule(id, { wait: false, idempotencyKey }),
    );
    await refresh();
  }

  return (
    <>
      <ConfirmButton
        label={t('common.delete')}
        question={t('schedules.deleteQuestion')}
        leftSection={<IconTrash size={16} />}
        color="red"
        act={() => client.deleteSchedule(id).then(() => navigate('/schedules'))}
      >
        <Text>{t('schedules.deleteEffect')}</Text>
      </ConfirmButton>
      <Button
        variant="default"
        leftSection={isActive ? <IconPlayerPause size={16} /> : <IconPlayerPlay size={16} />}
        loading={turn.isPending}
        onClick={() => turn.mutate()}
      >
        {turnLabel}
      </Button>
      <ConfirmButton
        label={t('schedules.runNow')}
        question={t('schedules.runQuestion')}
        leftSection={<IconBolt size={16} />}
        act={runNow}
      >
        <Text>{t('schedules.runEffect', { subject })}</Text>
      </ConfirmButton>
      {turn.error && (
        <Dialog title={turnLabel} onClose={turn.reset}>
          <Problem error={turn.error} />
        </Dialog>
      )}
    </>
  );
}

function Work({
  schedule: { goal, arguments: args = {}, withheld },
}: {
  schedule: Schedule;
}): ReactNode {
  const { t } = useTranslation();
  if (withheld) return <WithheldNote withheld={withheld} what="schedule" />;
  if (goal) {
    return (
      <Panel title={t('common.goal')}>
        <Prose>{goal}</Prose>
      </Panel>
    );
  }
  return (
    Object.keys(args).length > 0 && (
      <Panel flush title={t('schedules.arguments')}>
        <JsonBlock value={args} />
      </Panel>
    )
  );
}

function Details({ schedule }: { schedule: Schedule }): ReactNode {
  const { t } = useTranslation();
  const { script, version, cron, timezone, nextRunAt } = schedule;
  const scriptLink = script && (
    <Anchor component={Link} to={`/scripts/${script}?version=${version}`}>
      <Mono>{`${script} v${version}`}</Mono>
    </Anchor>
  );
  return (
    <Panel title={t('common.details')}>
      <Facts
        of={[
          [t('run.script'), scriptLink],
          [t('schedules.repeat'), <When cron={cron} />],
          [t('schedules.timezone'), timezone],
          [t('schedules.next'), nextRunAt && <Time at={nextRunAt} />],
          [t('schedules.owner'), schedule.subject],
          [t('audit.filter.onBehalfOf'), schedule.onBehalfOf],
          [t('common.agent'), schedule.agent],
        ]}
      />
    </Panel>
  );
}
